import { formatValue } from '../core/gate.js';
import { count } from '../core/words.js';
import { entryId, type FailureTrend, type Moment, type Night, type Trends } from '../records/night.js';
import { formatSeconds } from './wording.js';

function commitRange(from: Moment, to: Moment): string {
  const [old, now] = [from, to].map(({ commit }) => commit.slice(0, 10));
  return old === now ? `with no new commit (${now})` : `in ${old}..${now}`;
}

function failureLine({ id, state, failsNow, since, lastPass }: FailureTrend, reason: string | undefined): string {
  const began = since && (lastPass ? `began ${commitRange(lastPass, since)}` : 'has never passed');
  const story = {
    new: began,
    continuing: `since ${since?.night}, ${began}${failsNow ? '' : '; it did not run last night'}`,
    fixed: `failed since ${since?.night}`,
    flaky: failsNow ? `failed last night; it ${began}` : 'passed last night',
  };
  return `${id}${failsNow && reason ? `: ${reason}` : ''} (${story[state]})`;
}

/** Each kind of finding that there is, under its heading. With the night, a failure comes with its reason. */
export function trendSections(
  { failures, slow, drifting, changePoints }: Trends,
  night?: Night,
): { heading: string; lines: string[] }[] {
  const reasons = new Map(
    night?.tiers.flatMap(({ name, whole, entries }) =>
      [whole, ...entries].map((entry) => [entryId(name, entry.name), entry.message]),
    ),
  );
  const having = (state: FailureTrend['state']): string[] =>
    failures
      .filter((failure) => failure.state === state)
      .map((failure) => failureLine(failure, reasons.get(failure.id)));
  return Object.entries({
    'New failures': having('new'),
    'Continuing failures': having('continuing'),
    Flaky: having('flaky'),
    Fixed: having('fixed'),
    'Slower than usual': slow.map(
      ({ id, seconds, usualSeconds }) =>
        `${id} took ${formatSeconds(seconds)}, and usually ${formatSeconds(usualSeconds)}`,
    ),
    'Drifting toward a floor': drifting.map(
      ({ id, metric, value, floor, nightsLeft }) =>
        `${id}: ${metric} = ${formatValue(value, floor)} would reach ${floor} in about ${count(nightsLeft, 'night')}`,
    ),
    'Change points': changePoints.map(
      ({ id, metric = 'its time in seconds', before, after, from, to }) =>
        `${id}: ${metric} went from ${formatValue(before, after)} to ${formatValue(after, before)} on ${to.night}, ${commitRange(from, to)}`,
    ),
  })
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => ({ heading, lines }));
}
