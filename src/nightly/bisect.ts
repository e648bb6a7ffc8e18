// Finds the commit at which an entry began to fail.
import { join } from 'node:path';
import { InputError, StageError } from '../core/errors.js';
import { git } from '../git/git.js';
import { BUILD_TIER, type NightEntry, tierStatus } from '../records/night.js';
import { buildCommit, stationOf } from './build.js';
import type { Config } from './config.js';
import { withLock } from './night.js';
import { redactor } from './secrets.js';
import type { Tier } from './settings.js';
import { withLimit } from './station.js';
import { runTier } from './tiers/tier.js';
import { Workspace } from './workspace.js';

export interface Quarry {
  /** Absent for the build itself. */
  tier?: Tier;
  /** Absent for the tier as a whole. */
  entry?: string;
  good: string;
  /** Default: the tip of the branch. */
  bad?: string;
  /** Hunts a slowdown, and not a failure. */
  slowerThanSeconds?: number;
}

export interface Attempt {
  commit: string;
  subject: string;
  verdict: 'good' | 'bad' | 'skipped';
  reason?: string;
}

export interface Bisection {
  /** One commit, unless some that could not be tested come just before it. The last is the one known to be bad. */
  suspects: { commit: string; subject: string }[];
  attempts: Attempt[];
}

export interface BisectOptions {
  /** Gets a folder of logs for each commit. */
  folder: string;
  signal: AbortSignal;
  onAttempt?(attempt: Attempt): void;
}

type Judgement = Pick<Attempt, 'verdict' | 'reason'>;

/** `atBad` is the entry at the bad end. A commit that breaks in some other way says nothing of that failure. */
function judge(entry: NightEntry, atBad: NightEntry, { slowerThanSeconds, tier }: Quarry): Judgement {
  const { status, seconds = 0, checks = [], message: reason } = entry;
  if (status === 'skipped' || status === 'not run') return { verdict: 'skipped', reason: reason ?? `it was ${status}` };
  if (slowerThanSeconds)
    return {
      verdict: seconds > slowerThanSeconds ? 'bad' : status === 'failed' ? 'skipped' : 'good',
      reason: `${seconds.toFixed(2)} s`,
    };
  if (status !== 'failed') return { verdict: 'good', reason };
  const hunted = atBad.checks?.filter(({ passed }) => !passed) ?? [];
  // Of a plain command, all that is known is how it ended.
  if (hunted.length === 0)
    return { verdict: tier?.run && !tier.junit && reason !== atBad.message ? 'skipped' : 'bad', reason };
  const same = checks.flatMap((check) =>
    hunted.flatMap((gate) =>
      gate.metric === check.metric ? { ...check, isAlike: typeof gate.value === typeof check.value } : [],
    ),
  );
  if (same.some(({ passed, isAlike }) => !passed && isAlike)) return { verdict: 'bad', reason };
  return { verdict: same.length > 0 && same.every(({ passed }) => passed) ? 'good' : 'skipped', reason };
}

export function bisect(
  config: Config,
  quarry: Quarry,
  { folder, signal: outer, onAttempt }: BisectOptions,
): Promise<Bisection> {
  const workspace = new Workspace(config);
  const { mirror } = workspace;
  const subjectOf = (commit: string): string =>
    git(mirror, 'log', '-1', '--no-show-signature', '--format=%s', commit) ?? '';
  const attempts: Attempt[] = [];
  let atBad: NightEntry | undefined;

  const measure = async (commit: string, signal: AbortSignal): Promise<NightEntry> => {
    const { tier, entry } = quarry;
    const station = stationOf(config, join(folder, commit.slice(0, 10)), signal);
    const { whole: build } = await buildCommit(commit, workspace, config, station);
    if (!tier) return build;
    if (build.status === 'failed') return { name: BUILD_TIER, status: 'not run', message: 'it does not build' };
    const result = await runTier({ ...tier, entries: undefined }, station, config, entry);
    if (entry === undefined) return { ...result.whole, status: tierStatus(result) };
    return (
      result.entries.find(({ name }) => name === entry) ?? {
        name: entry,
        status: 'not run',
        message: `it has no such entry (${result.whole.message ?? 'among those that ran'})`,
      }
    );
  };
  const test = async (commit: string): Promise<Attempt> => {
    const entry = await withLimit(outer, config.limitSeconds, (signal) => measure(commit, signal));
    outer.throwIfAborted();
    atBad ??= entry;
    const { verdict, reason } = judge(entry, atBad, quarry);
    const attempt = { commit, subject: subjectOf(commit), verdict, reason: reason && redactor(config)(reason) };
    attempts.push(attempt);
    onAttempt?.(attempt);
    return attempt;
  };

  return withLock(config.workspace, async () => {
    const tip = await workspace.fetch(outer, true);
    const [good, firstBad] = [quarry.good, quarry.bad ?? tip].map((ref) => {
      const commit = git(mirror, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
      if (!commit)
        throw new InputError(
          `no branch of the repository has "${ref}"; push it or, after a forced push, give another with --good and --bad`,
        );
      return commit;
    });
    if (good === firstBad)
      throw new StageError(
        'dependency',
        `it both passed and failed at ${good.slice(0, 10)}, so no commit is to blame; it is flaky, or the machine changed`,
      );
    if (git(mirror, 'merge-base', '--is-ancestor', good, firstBad) === undefined)
      throw new InputError(`${good.slice(0, 10)} is no ancestor of ${firstBad.slice(0, 10)}; give one with --good`);
    // Without this, a flaky entry or a changed machine would convict some innocent commit.
    for (const [commit, expected] of [
      [firstBad, 'bad'],
      [good, 'good'],
    ]) {
      const { verdict, reason } = await test(commit);
      if (verdict !== expected)
        throw new StageError(
          'dependency',
          `${commit.slice(0, 10)} should be ${expected}, but here and now it is ${verdict}${reason ? ` (${reason})` : ''}; the logs are in ${folder}`,
        );
    }

    const [goods, skipped] = [[good], new Set<string>()];
    for (let bad = firstBad, skipsInARow = 0; ; ) {
      // Those that halve the range best come first.
      const ranked = git(mirror, 'rev-list', '--bisect-all', bad, '--not', ...goods)?.match(/^[\da-f]+/gm) ?? [];
      const open = ranked.filter((commit) => commit !== bad && !skipped.has(commit));
      if (open.length === 0) {
        workspace.clear();
        const suspects =
          git(mirror, 'rev-list', '--reverse', '--topo-order', bad, '--not', ...goods)?.split('\n') ?? [];
        return { suspects: suspects.map((commit) => ({ commit, subject: subjectOf(commit) })), attempts };
      }
      // The neighbours of a commit that does not build seldom do, so the next try lies further out.
      const { commit, verdict } = await test(open[Math.floor(open.length * ((skipsInARow * 0.382) % 1))]);
      skipsInARow = verdict === 'skipped' ? skipsInARow + 1 : 0;
      if (verdict === 'bad') bad = commit;
      else if (verdict === 'good') goods.push(commit);
      else skipped.add(commit);
    }
  });
}
