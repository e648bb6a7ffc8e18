// The rule that turns the readings of many seeds, and of the negative controls, into a floor.
import { mean, median, medianAbsoluteDeviation, min, sampleStandardDeviation, sum } from 'simple-statistics';
import { formatValue, type Sense } from '../core/gate.js';
import { type Trait, toleranceAt } from '../core/metric.js';
import { binomialCdf, binomialUpperCount, chanceUpperBound, studentTail } from '../numerics/distributions.js';
import type { FalseAlarms, Proposal } from '../records/floors.js';

/** Makes the median absolute deviation of a normal sample its standard deviation. */
const MAD_TO_SIGMA = 1.4826;
const SIGMAS = 3;
/** The normal tail beyond 3 sigma, which a proportion's floor is held to as well. */
const TAIL = 0.00135;
/** One minus the confidence with which the seeds bound a proportion. */
const BOUND_RISK = 0.05;

/** A constant below this is taken for the rounding error of a sum that should be 0. */
const ROUNDING_ERROR = 1e-14;

export interface Reading {
  seed: number;
  value: number;
  /** For a proportion. */
  outOf?: number;
}

export interface Evidence {
  sense: Sense;
  /** At least two. */
  readings: readonly Reading[];
  /** How many of the worst readings the gate may let fail. They count for the median and the spread alone. */
  excused?: number;
  /** Only those that are aimed at this side. */
  controls: readonly { name: string; value: number }[];
  trait: Trait;
  /** Whether the other side has a bound too. */
  isTwoSided?: boolean;
}

export type Ruling = Pick<Proposal, 'floor' | 'median' | 'worst' | 'spread' | 'control' | 'falseAlarms'> & {
  obstacle?: string;
};

/** A proportion as misses, which are what a floor limits: what is lacking for `min`, and what is there for `max`. */
interface Tally {
  misses: number;
  trials: number;
  fewestTrials: number;
  /** The higher-is-better value of no miss. */
  perfect: number;
}

function tallyOf(readings: readonly Reading[], sense: Sense): Tally | undefined {
  if (!readings.every(({ value, outOf }) => outOf && value >= 0 && value <= 1)) return undefined;
  const totals = readings.map(({ outOf = 0 }) => outOf);
  const misses = readings.map(({ value }, seed) => Math.round(totals[seed] * (sense === 'min' ? 1 - value : value)));
  return { misses: sum(misses), trials: sum(totals), fewestTrials: min(totals), perfect: sense === 'min' ? 1 : 0 };
}

/** One count, or what stands in for it: the least margin that a floor has, however little the seeds differ. */
function leastMargin(values: number[], tally: Tally | undefined, { sense, trait }: Evidence): number {
  if (tally) return 1 / tally.fewestTrials;
  // Values that differ only by rounding are the same.
  const distinct = [...new Set(values.map(withoutRounding))].sort((a, b) => a - b);
  if (distinct.length > 1)
    return distinct.every(Number.isInteger) ? 1 : min(distinct.slice(1).map((value, below) => value - distinct[below]));
  const [constant] = distinct;
  if (typeof trait.tolerance === 'number' && trait.tolerance > 0) return trait.tolerance;
  // It may be a proportion of an unknown number, so each seed counts as one trial.
  if (constant === 1 && sense === 'min' && !trait.tolerance) return chanceUpperBound(0, values.length, BOUND_RISK);
  return Math.abs(constant) < ROUNDING_ERROR ? 0 : toleranceAt(constant, trait.tolerance || undefined);
}

function withoutRounding(value: number): number {
  return Number(value.toPrecision(12));
}

/** The roundest number that is at most `highest` and at least `lowest`, and gives away under a tenth of the margin. */
function roundDown(highest: number, lowest: number, margin: number): number {
  for (let power = Math.floor(Math.log10(margin)) - 1; power > Math.log10(margin) - 9; power--) {
    const rounded = Number(`${Math.floor(highest / 10 ** power + 1e-9)}e${power}`);
    if (rounded >= lowest) return rounded;
  }
  return highest;
}

function falseAlarmsAt(floor: number, values: number[], tally: Tally | undefined): FalseAlarms {
  const deviation = sampleStandardDeviation(values);
  const varies = new Set(values.map(withoutRounding)).size > 1;
  // A whole number may yet change on a rare seed. Any other that never varies does not depend on the seed.
  if (!varies && !tally)
    return Number.isInteger(values[0]) ? { rate: 1 / (values.length + 1), isBound: true } : { rate: 0, isBound: false };
  const ofNormal = varies
    ? studentTail((mean(values) - floor) / (deviation * Math.sqrt(1 + 1 / values.length)), values.length - 1)
    : 0;
  if (!tally) return { rate: ofNormal, isBound: false };
  const { misses, trials, fewestTrials, perfect } = tally;
  // Half a count on each side (Jeffreys) keeps a record without a miss from promising none.
  const ofCounts =
    1 - binomialCdf(Math.floor((perfect - floor) * fewestTrials + 1e-9), fewestTrials, (misses + 0.5) / (trials + 1));
  return { rate: Math.max(ofNormal, ofCounts), isBound: false };
}

/**
 * With s the robust spread, a lower bound is at most worst - s, at most median - 3s, and at least control + 3s. An
 * upper bound is the same rule on the negated values.
 */
export function proposeFloor(evidence: Evidence): Ruling {
  const { sense, readings, excused = 0, controls, trait } = evidence;
  // Adding 0 turns -0 into 0.
  const signed = (value: number): number => (sense === 'min' ? value : -value) + 0;
  const all = readings.map(({ value }) => signed(value));
  const kept = readings.toSorted((a, b) => signed(a.value) - signed(b.value)).slice(excused);
  const values = kept.map(({ value }) => signed(value));
  const [middle, worst, spread] = [median(all), values[0], MAD_TO_SIGMA * medianAbsoluteDeviation(all)];
  const [control] = controls.toSorted((a, b) => signed(b.value) - signed(a.value));
  const facts = { median: signed(middle), worst: signed(worst), spread, control };
  const none = (obstacle: string): Ruling => ({ ...facts, obstacle });

  const tally = tallyOf(kept, sense);
  const step = leastMargin(values, tally, evidence);
  if (step === 0)
    return none(
      'it is 0 on every seed, but for rounding, which gives no scale; under "metrics", give its "out_of" or a "tolerance"',
    );
  const limits = [worst - Math.max(spread, step), middle - SIGMAS * spread];
  if (tally) {
    const { misses, trials, fewestTrials, perfect } = tally;
    limits.push(
      perfect - binomialUpperCount(fewestTrials, chanceUpperBound(misses, trials, BOUND_RISK), TAIL) / fewestTrials,
    );
  }
  const highest = min(limits);
  const lowest = control ? signed(control.value) + Math.max(SIGMAS * spread, step) : -Infinity;
  const side = sense === 'min' ? ['at most', 'at least'] : ['at least', 'at most'];
  const needed = `the seeds need ${side[0]} ${formatValue(signed(highest), signed(lowest))}`;
  const isOutlier = worst < middle - 2 * SIGMAS * spread && withoutRounding(worst) !== withoutRounding(middle);
  const remedy = isOutlier
    ? `seed ${kept[0].seed} lies far out, and a gate with "seeds" and "successes" could allow for that`
    : 'only report the metric';
  if (lowest > highest + 1e-9 * step)
    return none(
      `${needed}, but the control ${control.name}, at ${formatValue(control.value)}, needs ${side[1]} ${formatValue(signed(lowest), signed(highest))}; ${remedy}`,
    );

  const floor = roundDown(highest, lowest, middle - highest);
  const isNeverNegative =
    sense === 'min' && worst >= 0 && (trait.better ?? 'higher') === 'higher' && !evidence.isTwoSided;
  const isOutOfReach = tally ? floor <= tally.perfect - 1 : isNeverNegative && floor <= 0;
  if (!control && isOutOfReach) return none(`${needed}, which nothing could fail; ${remedy}`);
  return { ...facts, floor: signed(floor), falseAlarms: falseAlarmsAt(floor, values, tally) };
}
