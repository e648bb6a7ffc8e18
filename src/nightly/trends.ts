// What the history says, as of its last night.
import { findSteps, isSlope, medianOf, withoutSpikes } from '../numerics/steps.js';
import { fitTrend } from '../numerics/trend.js';
import { type History, SECONDS, type Series } from '../records/history.js';
import { BUILD_TIER, type ChangePoint, entryId, type Moment, type Trends, WHOLE_TIER } from '../records/night.js';
import { sortFailures } from './failures.js';

/** An entry's usual time is the median of this many earlier passes. */
const USUAL_RUNS = 14;
/** A change of time below either of these is the machine's mood. */
const LEAST_TIME_SHARE = 0.25;
const LEAST_SECONDS = 0.5;
/** A step in a time rests on more runs, and so may be smaller. */
const LEAST_STEP_SHARE = 0.05;
const LEAST_STEP_SECONDS = 0.1;
/** Drift is looked for over each of these numbers of nights, and reported if it would reach the floor within the horizon. */
const DRIFT_WINDOWS = [60, 24, 10];
const FEWEST_DRIFT_NIGHTS = 6;
const DRIFT_SIGMAS = 2.6;
const HORIZON_NIGHTS = 60;

interface Points {
  nights: number[];
  values: Float64Array;
}

/** A time counts only if its entry passed. */
function pointsOf({ metric, nights, values, statuses }: Series): Points {
  const counts = (place: number): boolean =>
    !Number.isNaN(values[place]) && (metric !== SECONDS || statuses[place] === 'passed');
  if (values.every((_, place) => counts(place))) return { nights, values: new Float64Array(values) };
  return {
    nights: nights.filter((_, place) => counts(place)),
    values: new Float64Array(values.filter((_, place) => counts(place))),
  };
}

function slowness({ values }: Points): { seconds: number; usualSeconds: number } | undefined {
  const earlier = values.slice(-USUAL_RUNS - 1, -1);
  if (earlier.length === 0) return undefined;
  const [seconds, usualSeconds] = [values[values.length - 1], medianOf(earlier)];
  // One or two runs show no spread, so then it must have doubled.
  const spread =
    earlier.length < 3 ? usualSeconds : 4 * 1.4826 * medianOf(earlier.map((each) => Math.abs(each - usualSeconds)));
  return seconds - usualSeconds > Math.max(spread, LEAST_TIME_SHARE * usualSeconds, LEAST_SECONDS)
    ? { seconds, usualSeconds }
    : undefined;
}

function drift(
  { nights, values }: Points,
  { floors }: Series,
): { value: number; floor: number; nightsLeft: number } | undefined {
  const value = values[values.length - 1];
  const { min, max } = floors[floors.length - 1];
  if (values.length < FEWEST_DRIFT_NIGHTS || value < min || value > max || (Number.isNaN(min) && Number.isNaN(max)))
    return undefined;
  for (const window of DRIFT_WINDOWS) {
    const recent = values.slice(-window);
    if (!isSlope(withoutSpikes(recent).values)) continue;
    const { slope, level, sigmas } = fitTrend(nights.slice(-window), recent);
    const floor = slope < 0 ? min : max;
    const nightsLeft = Math.max(1, Math.ceil((floor - level) / slope - 1e-9));
    // Three windows are three chances, and a line is trusted no further than four times its length.
    if (
      slope !== 0 &&
      sigmas > DRIFT_SIGMAS + (recent.length > 9 ? 0.6 : 0) &&
      nightsLeft <= Math.min(HORIZON_NIGHTS, 4 * recent.length)
    )
      return { value, floor, nightsLeft };
  }
  return undefined;
}

export function analyse(history: History): Trends {
  const { series, nights } = history;
  const tonight = nights.length - 1;
  const moment = (place: number): Moment => ({ night: nights[place].night, commit: nights[place].commit });
  const trends: Trends = {
    failures: sortFailures(
      series.filter(({ metric }) => metric === SECONDS),
      history,
    ),
    slow: [],
    drifting: [],
    changePoints: [],
  };
  for (const each of series) {
    const { tier, entry, metric } = each;
    const [id, isTime] = [entryId(tier, entry), metric === SECONDS];
    // A tier's time only repeats those of its entries.
    if (isTime && entry === WHOLE_TIER && tier !== BUILD_TIER) continue;
    const points = pointsOf(each);
    if (points.nights.at(-1) === tonight) {
      const [slow, drifting] = isTime ? [slowness(points), undefined] : [undefined, drift(points, each)];
      if (slow) trends.slow.push({ id, ...slow });
      if (drifting) trends.drifting.push({ id, metric, ...drifting });
    }
    for (const { index, before, after } of findSteps(points.values)) {
      if (
        before === after ||
        (isTime && Math.abs(after - before) < Math.max(LEAST_STEP_SHARE * before, LEAST_STEP_SECONDS))
      )
        continue;
      const [from, to] = [points.nights[index - 1], points.nights[index]];
      const point: ChangePoint = {
        id,
        metric: isTime ? undefined : metric,
        before,
        after,
        from: moment(from),
        to: moment(to),
        nightsAgo: tonight - to,
      };
      trends.changePoints.push(point);
    }
  }
  trends.changePoints.sort((a, b) => a.nightsAgo - b.nightsAgo);
  return trends;
}
