import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { inShell } from '../bench/launch.js';
import { InputError } from '../core/errors.js';
import { ageSeconds } from '../core/schemas.js';
import { parseParameters } from '../core/validate.js';
import { count } from '../core/words.js';
import { findCheckout } from '../git/checkout.js';
import { shortPath, toJson, writeAtomically } from '../io/files.js';
import { Archive } from '../nightly/archive.js';
import { type Attempt, bisect as runBisection } from '../nightly/bisect.js';
import { type Config, parseConfig, readConfig } from '../nightly/config.js';
import { withLock } from '../nightly/night.js';
import { findQuarry } from '../nightly/quarry.js';
import { analyse } from '../nightly/trends.js';
import { FORMAT_VERSION } from '../records/results.js';
import { trendSections } from '../report/history.js';
import { formatSeconds } from '../report/wording.js';
import { claimRunFolder } from '../run/run-folder.js';
import { DEFAULT_NIGHTLY, EXIT, interruptSignal, printResult } from './terminal.js';

const MOST_LINES = 20;
/** A night from further in the future than this shows a wrong clock, and not a fresh night. */
const CLOCK_SKEW_S = 3600;

function parseAge(flag: string, age: string | undefined): number | undefined {
  return age === undefined ? undefined : parseParameters(z.object({ [flag]: ageSeconds }), { [flag]: age })[flag];
}

export interface HistoryFlags {
  maxAge?: string;
  rebuild?: boolean;
  all?: boolean;
  json?: boolean;
}

export async function history(source: string, { maxAge, rebuild, all, json }: HistoryFlags): Promise<number> {
  const mostSeconds = parseAge('max-age', maxAge);
  const archive = new Archive(
    statSync(source, { throwIfNoEntry: false })?.isDirectory() ? resolve(source) : readConfig(source).archive,
  );
  if (archive.folder === resolve(source) && !existsSync(archive.historyFile) && archive.names().length === 0)
    throw new InputError(`${source} holds no night; give an archive, or the nightly settings`);
  if (rebuild) {
    const { nights, keptAs } = await withLock(archive.folder, async () => archive.rebuild());
    process.stderr.write(
      `Wrote ${archive.historyFile} from ${count(nights, 'night')}${keptAs ? `; the old one is ${keptAs}` : ''}\n`,
    );
  }
  const { history: loaded } = archive.load();
  const trends = analyse(loaded);
  const [last, latest] = [loaded.nights.at(-1), archive.latest()];
  const [ended] = archive.read(archive.names().filter((name) => name === last?.night));
  // Without its folder, only the date of a night is known.
  const startedAt = ended?.startedAt ?? (last && `${last.night.slice(0, 10)}T00:00`);
  const age = startedAt ? (Date.now() - Date.parse(startedAt)) / 1000 : undefined;
  const isStale = mostSeconds !== undefined && !(Number(age) <= mostSeconds && Number(age) > -CLOCK_SKEW_S);
  for (const warning of archive.warnings) process.stderr.write(`warning: ${warning}\n`);

  printResult(
    json,
    {
      status: isStale ? 'failed' : 'passed',
      archive: archive.folder,
      nights: loaded.nights.length,
      last,
      ageSeconds: age,
      ...trends,
    },
    () => {
      const findings = trendSections(trends, ended).flatMap(({ heading, lines }) => {
        const shown = all ? lines : lines.slice(0, MOST_LINES);
        return [
          `${heading}:`,
          ...shown.map((line) => `  ${line}`),
          ...(shown.length < lines.length ? [`  and ${lines.length - shown.length} more, which --all shows`] : []),
        ];
      });
      const unfinished = latest
        .filter(({ hasEnded }) => !hasEnded)
        .map(({ name, breakdown }) => `${name}: ${breakdown}`);
      const state = last
        ? `${count(loaded.nights.length, 'night')}; the last, ${last.night}, began ${formatSeconds(Math.max(0, Math.round(Number(age))))} ago: ${last.status}`
        : `no night has ended in ${archive.folder}`;
      return [...findings, ...unfinished, isStale ? `FAILED: no night within ${maxAge}; ${state}` : state, ''].join(
        '\n',
      );
    },
  );
  return isStale ? EXIT.failed : EXIT.success;
}

export interface BisectFlags {
  config?: string;
  dir?: string;
  build?: string;
  good?: string;
  bad?: string;
  slowerThan?: string;
  out?: string;
  json?: boolean;
}

/** Without a nightly file, the checkout's own catalogue is the only tier. */
function configFor({ config, dir, build }: BisectFlags): Config {
  if (config && (dir || build))
    throw new InputError('--dir and --build are for a catalogue without a nightly file, and do not go with --config');
  if (config || (existsSync(DEFAULT_NIGHTLY) && !dir && !build))
    return readConfig(config ?? DEFAULT_NIGHTLY, { purpose: 'bisect' });
  const catalogue = resolve(dir ?? 'experiments');
  const home = findCheckout(catalogue, process.cwd());
  const settings = {
    repository: '.',
    archive: 'truthgate-runs',
    build: build && inShell(build),
    tiers: [{ name: 'catalogue', label: true, dir: shortPath(catalogue, home) }],
  };
  return parseConfig(join(home, DEFAULT_NIGHTLY), JSON.stringify(settings), { purpose: 'bisect' });
}

export async function bisect(id: string, flags: BisectFlags): Promise<number> {
  const config = configFor(flags);
  const quarry = findQuarry(config, id, { ...flags, slowerThanSeconds: parseAge('slower-than', flags.slowerThan) });
  const begun = { formatVersion: FORMAT_VERSION, startedAt: new Date().toISOString(), id };
  const folder = claimRunFolder(flags.out, begun, 'bisect.json');
  const describe = ({ commit, subject }: { commit: string; subject: string }): string =>
    `${commit.slice(0, 10)} ${subject}`;
  const onAttempt = (attempt: Attempt): boolean =>
    process.stderr.write(
      `${attempt.verdict.padEnd(7)} ${describe(attempt)}${attempt.reason ? `: ${attempt.reason}` : ''}\n`,
    );
  const { suspects, attempts } = await runBisection(config, quarry, { folder, signal: interruptSignal(), onAttempt });
  const report = { ...begun, firstBad: suspects.length === 1 ? suspects[0].commit : null, suspects, attempts };
  writeAtomically(join(folder, 'bisect.json'), toJson(report));
  printResult(flags.json, { ...report, folder }, () => {
    const verdict = report.firstBad
      ? [`The first bad commit is ${describe(suspects[0])}`]
      : [
          'The first bad commit is one of these, of which only the last could be tested:',
          ...suspects.map((each) => `  ${describe(each)}`),
        ];
    return [`Logs: ${folder}`, ...verdict, ''].join('\n');
  });
  return report.firstBad ? EXIT.success : EXIT.inconclusive;
}
