import { linearRegression, median } from 'simple-statistics';
import { type Metrics, measured } from '../core/metric.js';

/** One cell of a sweep. */
export interface Point {
  size?: number;
  threads: number;
  metrics: Metrics;
}

type Samples = [x: number, y: number][];

function distinct(values: readonly number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

/** For each stage or span that has the figure in every point, its values against `along`. */
function series(points: readonly Point[], suffix: string, along: (point: Point) => number): [owner: string, Samples][] {
  const names = Object.keys(points[0].metrics).filter(
    (name) => name.endsWith(suffix) && points.every(({ metrics }) => typeof metrics[name] === 'number'),
  );
  return names.map((name) => [
    name.slice(0, -suffix.length),
    points.map((point) => [along(point), point.metrics[name] as number]),
  ]);
}

function fitSizes(points: readonly Point[]): Metrics {
  const size = (point: Point): number => point.size ?? 0;
  const sizes = distinct(points.map(size));
  const metrics: Metrics = {};
  if (sizes.length < 2) return metrics;
  for (const [suffix, unit] of [
    ['.wall_s', 's'],
    ['.peak_mib', 'mib'],
  ]) {
    for (const [owner, samples] of series(points, suffix, size)) {
      const { m, b } = linearRegression(samples);
      metrics[`${owner}.fixed_${unit}`] = b;
      metrics[`${owner}.per_unit_${unit}`] = m;
      if (unit !== 's') continue;
      // The fixed cost flattens the slope, and matters least in the upper half of the ladder.
      const upper = samples.filter(([x]) => x >= sizes[(sizes.length - 1) >> 1]);
      metrics[`${owner}.exponent`] = measured(
        linearRegression(upper.map(([x, y]) => [Math.log(x), Math.log(y)])).m,
        'it took no time',
      );
    }
  }
  return metrics;
}

function fitThreads(points: readonly Point[]): Metrics {
  const counts = distinct(points.map(({ threads }) => threads));
  const [fewest, most] = [counts[0], counts[counts.length - 1]];
  const metrics: Metrics = {};
  if (counts.length < 2) return metrics;
  for (const [owner, samples] of series(points, '.wall_s', ({ threads }) => threads)) {
    const at = (threads: number): number => median(samples.filter(([x]) => x === threads).map(([, y]) => y));
    const speedUp = at(fewest) / at(most);
    // Amdahl's law is a straight line in one over the threads.
    const { m: parallel, b: serial } = linearRegression(samples.map(([x, y]) => [1 / x, y]));
    metrics[`${owner}.speedup`] = measured(speedUp, 'it took no time');
    metrics[`${owner}.efficiency`] = measured((speedUp * fewest) / most, 'it took no time');
    metrics[`${owner}.serial_share`] = measured(parallel > 0 ? Math.max(0, serial / (serial + parallel)) : 1);
  }
  return metrics;
}

/** Growth with size on the fewest threads, and with threads at the largest size. */
export function fitScaling(points: readonly Point[]): Metrics {
  const fewestThreads = Math.min(...points.map(({ threads }) => threads));
  const largest = Math.max(...points.map(({ size = 0 }) => size));
  return {
    ...fitSizes(points.filter(({ threads }) => threads === fewestThreads)),
    ...fitThreads(points.filter(({ size = 0 }) => size === largest)),
  };
}
