import { median, quantileSorted } from 'simple-statistics';
import type { Uniform } from '../numerics/random.js';

export interface Estimate {
  ratio: number;
  /** Absent with too few pairs. */
  bounds?: { lower: number; upper: number };
}

/** The chance of failing a candidate that sits exactly on the limit, and likewise of passing one just over it. */
const FALSE_ALARM_RATE = 0.05;
/** One-sided errors of 1.6%, 1.3% and 1.7%: at most 4.6% over the three looks. */
export const LOOKS = [
  { pairs: 6, rank: 1 },
  { pairs: 12, rank: 12 },
  { pairs: 24, rank: 77 },
] as const;
const BOOTSTRAP_DRAWS = 10_000;
/** With fewer, even a clean sweep of signs has a chance above 5%. */
export const LEAST_PAIRS = 5;

/** The highest rank whose bound errs with a chance of at most `rate`, from the exact signed-rank distribution. */
export function wilcoxonRank(pairs: number, rate = FALSE_ALARM_RATE): number {
  const chances = new Float64Array(Math.floor((pairs * (pairs + 1)) / 4) + 1);
  chances[0] = 1;
  for (let rank = 1; rank <= pairs; rank++) {
    for (let sum = chances.length - 1; sum >= 0; sum--)
      chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
  }
  let rank = 0;
  for (let tail = chances[0]; tail <= rate; tail += chances[rank]) rank++;
  return rank;
}

/** The Hodges-Lehmann estimate of paired ratios, with the Walsh averages `rank` from each end as its bounds. */
export function pairedEstimate(ratios: readonly number[], rank: number): Estimate {
  const logs = ratios.map(Math.log);
  const averages = logs
    .flatMap((first, index) => logs.slice(index).map((second) => (first + second) / 2))
    .sort((a, b) => a - b);
  const ratio = Math.exp(median(averages));
  return rank > 0
    ? { ratio, bounds: { lower: Math.exp(averages[rank - 1]), upper: Math.exp(averages[averages.length - rank]) } }
    : { ratio };
}

/** The ratio of medians, with one-sided 95% bounds from resampling each side on its own. */
export function bootstrapEstimate(
  baseline: readonly number[],
  candidate: readonly number[],
  uniform: Uniform,
): Estimate {
  const ratio = median([...candidate]) / median([...baseline]);
  if (Math.min(baseline.length, candidate.length) < LEAST_PAIRS) return { ratio };
  const resampled = (times: readonly number[]): number =>
    median(times.map(() => times[Math.floor(uniform(0, times.length))]));
  const draws = Array.from({ length: BOOTSTRAP_DRAWS }, () => resampled(candidate) / resampled(baseline)).sort(
    (a, b) => a - b,
  );
  return {
    ratio,
    bounds: { lower: quantileSorted(draws, FALSE_ALARM_RATE), upper: quantileSorted(draws, 1 - FALSE_ALARM_RATE) },
  };
}

export function verdictOf({ bounds }: Estimate, limit: number): 'pass' | 'fail' | 'inconclusive' | null {
  if (!bounds) return null;
  if (bounds.upper <= limit) return 'pass';
  return bounds.lower > limit ? 'fail' : 'inconclusive';
}
