// One night, from the lock to the notifications.
import { hostname } from 'node:os';
import { join } from 'node:path';
import { StageError, toFailure } from '../core/errors.js';
import { killOrphans } from '../execute/terminate.js';
import { onUserPath } from '../io/files.js';
import { isRunning } from '../io/liveness.js';
import { type Holder, takeLock } from '../io/lock.js';
import type { Night } from '../records/night.js';
import { REPORT_FILE, writeReport } from '../report/html.js';
import { Archive } from './archive.js';
import type { Config } from './config.js';
import { type NightOptions, NightRun, UNFINISHED } from './night-run.js';
import { announceNight } from './notify.js';
import { prune } from './retention.js';
import { redactFiles } from './secrets.js';
import { analyse } from './trends.js';
import { judgeNight } from './verdict.js';
import { INDEX_FILE, viewHistory, viewNight } from './views.js';

/** The summary lists the change points of this many nights. */
const RECENT_NIGHTS = 30;

/** Another run holds the lock. Nothing is wrong with the runner, so nobody is notified. */
export class Busy extends StageError {}

/** Holds the lock in a folder for as long as `work` takes. */
export async function withLock<Result>(
  folder: string,
  work: (deadHolder?: Holder) => Promise<Result>,
): Promise<Result> {
  const taking = onUserPath(folder, () => takeLock(join(folder, '.lock')));
  if (!taking.release) {
    const { holder } = taking;
    throw new Busy(
      'requirement',
      `${folder} is locked by another run${holder ? `: process ${holder.pid} on ${holder.host}, since ${holder.since}` : ''}; wait for it, or stop it`,
    );
  }
  const { deadHolder } = taking;
  if (deadHolder?.host === hostname() && !isRunning({ pid: deadHolder.pid })) killOrphans(deadHolder.pid);
  try {
    return await work(deadHolder);
  } finally {
    taking.release();
  }
}

export function runNight(config: Config, options: NightOptions): Promise<Night> {
  return withLock(config.archive, async (deadHolder) => {
    const archive = new Archive(config.archive);
    let previous: Night | undefined;
    const latest = archive.latest();
    if (deadHolder && !latest.some(({ startedAt }) => startedAt >= deadHolder.since))
      archive.warnings.add(`the run that began at ${deadHolder.since} was killed before it had fetched a commit`);
    for (const earlier of latest) {
      // A killed night is finished and reported by the next.
      if (!earlier.hasEnded)
        previous = await conclude(
          { ...earlier, breakdown: earlier.breakdown?.replace(UNFINISHED, 'was killed') },
          previous,
          archive,
          config,
        );
      else previous = earlier;
    }
    // Before the check of the disk, which this may satisfy.
    attempt(archive, 'pruning', () => prune(archive, config.retention));
    const night = await conclude(await new NightRun(config, archive, options).run(), previous, archive, config);
    attempt(archive, 'pruning', () => prune(archive, config.retention));
    return night;
  });
}

/** A fault in the bookkeeping must not cost the night's verdict or its notification. */
function attempt<Result>(archive: Archive, what: string, work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    archive.warnings.add(`${what} failed: ${toFailure(error).message}`);
    return undefined;
  }
}

async function conclude(run: Night, previous: Night | undefined, archive: Archive, config: Config): Promise<Night> {
  const night: Night = { ...run, ...judgeNight(run), hasEnded: true };
  const save = (): void => {
    night.warnings = [...new Set([...night.warnings, ...archive.warnings])];
    attempt(archive, 'writing the summary', () => archive.save(night));
  };
  attempt(archive, 'removing secrets from the logs', () => redactFiles(join(archive.folder, night.name), config));
  save();
  const trends = attempt(archive, 'updating the history', () => {
    const history = archive.update(night.name);
    const found = analyse(history);
    attempt(archive, 'writing the index', () =>
      writeReport(join(archive.folder, INDEX_FILE), viewHistory(archive, history, found)),
    );
    return found;
  });
  night.trends = trends && {
    ...trends,
    changePoints: trends.changePoints.filter(({ nightsAgo }) => nightsAgo < RECENT_NIGHTS),
  };
  const publish = (): void => {
    const folder = join(archive.folder, night.name);
    attempt(archive, 'writing the report', () => writeReport(join(folder, REPORT_FILE), viewNight(folder, night)));
    save();
  };
  publish();
  night.deliveries = await announceNight(night, previous, config);
  publish();
  return night;
}
