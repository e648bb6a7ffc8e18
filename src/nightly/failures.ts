// Sorts the last night's failures into new, continuing, fixed and flaky.
import type { History, Series } from '../records/history.js';
import { entryId, type FailureTrend, MACHINE_TIER, type Moment, WHOLE_TIER } from '../records/night.js';

/** Of an entry's own runs, how many count towards calling it flaky. */
const RECENT_RUNS = 14;
/** This many failures in a row are a fault, however flaky it was before. */
const LASTING_RUNS = 3;

interface Run extends Moment {
  failed: boolean;
  wasRetried: boolean;
}

function runsOf({ nights, statuses }: Series, history: History): Run[] {
  return statuses.flatMap((status, place) => {
    const { night, commit } = history.nights[nights[place]];
    return ['passed', 'retried', 'failed'].includes(status)
      ? { night, commit, failed: status === 'failed', wasRetried: status === 'retried' }
      : [];
  });
}

/** It recovered without a new commit, or has failed on three separate occasions. */
function isFlaky(runs: readonly Run[]): boolean {
  const recent = runs.slice(-RECENT_RUNS);
  const onsets = recent.filter(({ failed }, place) => failed && !recent[place - 1]?.failed);
  const recovered = recent.some(
    ({ failed, commit }, place) => !failed && recent[place - 1]?.failed && recent[place - 1].commit === commit,
  );
  return recovered || onsets.length >= 3;
}

/** Its last run of failures. */
export function lastFailure(
  series: Series,
  history: History,
): Pick<FailureTrend, 'since' | 'lastPass'> & { length: number } {
  const runs = runsOf(series, history);
  const last = runs.findLastIndex(({ failed }) => failed);
  const first = runs.slice(0, last + 1).findLastIndex(({ failed }) => !failed) + 1;
  const moment = (run?: Run): Moment | undefined => run && { night: run.night, commit: run.commit };
  return last < 0
    ? { length: 0 }
    : { since: moment(runs[first]), lastPass: moment(runs[first - 1]), length: last + 1 - first };
}

/** `entries` are the series of the entries' own lines. */
export function sortFailures(entries: readonly Series[], history: History): FailureTrend[] {
  const tonight = history.nights.length - 1;
  const statusTonight = ({ nights, statuses }: Series): string | undefined =>
    nights.at(-1) === tonight ? statuses.at(-1) : undefined;
  const idleTiers = new Set(
    entries
      .filter((series) => series.entry === WHOLE_TIER && ![undefined, 'passed'].includes(statusTonight(series)))
      .map(({ tier }) => tier),
  );
  const lastRan = new Map<string, number>();
  for (const { tier, entry, nights } of entries)
    if (entry !== WHOLE_TIER) lastRan.set(tier, Math.max(lastRan.get(tier) ?? 0, nights[nights.length - 1]));
  return entries.flatMap((series): FailureTrend[] => {
    const status = statusTonight(series);
    // One that is gone from a tier that ran has left the project.
    if (!status && !(idleTiers.has(series.tier) && series.nights.at(-1) === lastRan.get(series.tier))) return [];
    if (
      !series.statuses.slice(-2 * RECENT_RUNS).some((each) => each !== 'passed') ||
      status === 'known' ||
      status === 'reported'
    )
      return [];
    const runs = runsOf(series, history);
    const [before, last] = [runs.at(-2), runs.at(-1)];
    const ranTonight = last?.night === history.nights[tonight].night;
    if (!last || !(last.failed || (ranTonight && (before?.failed || last.wasRetried)))) return [];
    const { length, ...range } = lastFailure(series, history);
    const flaky =
      last.wasRetried || (series.tier !== MACHINE_TIER && isFlaky(runs) && (!last.failed || length < LASTING_RUNS));
    const state = flaky ? 'flaky' : !last.failed ? 'fixed' : ranTonight && length === 1 ? 'new' : 'continuing';
    return [{ id: entryId(series.tier, series.entry), state, failsNow: last.failed && ranTonight, ...range }];
  });
}
