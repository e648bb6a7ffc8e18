import type { Measurement } from './metric.js';

export type Sense = 'min' | 'max';

/** Which of several seeds must meet a floor: all, the median, or at least this many. */
export type Quorum = 'worst' | 'median' | number;

/** One side of a gate. */
export interface Bound {
  metric: string;
  sense: Sense;
  floor: number;
  /** Only in an experiment with several seeds. */
  over?: Quorum;
  because: string;
  /** `file:line` of the declaration. */
  declaredAt: string;
}

/** A bound with its verdict. A program may state a verdict of its own without a sense or a floor. */
export interface Check extends Omit<Bound, 'sense' | 'floor'> {
  sense?: Sense;
  floor?: number;
  /** Absent when no stage reported the metric. */
  value?: Measurement;
  passed: boolean;
  seeds?: { count: number; meeting?: number };
}

export function holds(value: Measurement | undefined, sense: Sense, floor: number): boolean {
  return typeof value === 'number' && (sense === 'min' ? value >= floor : value <= floor);
}

export function check(bound: Bound, value: Measurement | undefined): Check {
  return { ...bound, value, passed: holds(value, bound.sense, bound.floor) };
}

/** How many of the seeds must meet the floor. For the median of an even number, this is the least that may do. */
export function seedsNeeded(over: Quorum, seedCount: number): number {
  if (over === 'worst') return seedCount;
  return over === 'median' ? Math.ceil(seedCount / 2) : over;
}

/** Judges the worst value, the median, or the last that must succeed. A seed without a value is worse than any with one. */
export function checkSeeds(bound: Bound, values: readonly (Measurement | undefined)[]): Check {
  const { sense, floor, over = 'worst' } = bound;
  const numbers = values.filter((value) => typeof value === 'number');
  const bestFirst = [
    ...numbers.sort((a, b) => (sense === 'min' ? b - a : a - b)),
    ...values.filter((value) => typeof value !== 'number'),
  ];
  const rank = seedsNeeded(over, values.length) - 1;
  const [first, second] = [bestFirst[rank], bestFirst[over === 'median' ? values.length >> 1 : rank]];
  const value = typeof first === 'number' && typeof second === 'number' ? (first + second) / 2 : second;
  const meeting = numbers.filter((each) => holds(each, sense, floor)).length;
  return { ...check(bound, value), seeds: { count: values.length, meeting } };
}

/** Three significant digits, or as many more as it takes to keep the value on its own side of the floor. */
export function formatValue(value: number, floor?: number): string {
  if (Number.isInteger(value)) return String(value);
  for (let digits = 3; digits < 17; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (floor === undefined || Math.sign(rounded - floor) === Math.sign(value - floor)) return String(rounded);
  }
  return String(value);
}

export function describeFloor({ sense, floor }: Pick<Check, 'sense' | 'floor'>): string {
  if (floor === undefined) return 'no floor given';
  return sense ? `floor ${sense === 'min' ? '>=' : '<='} ${floor}` : `floor ${floor}`;
}

/** Tells apart the gates of one metric. */
export function gateName({ metric, over = 'worst' }: Pick<Bound, 'metric' | 'over'>): string {
  return over === 'worst' ? metric : `${metric} (${over === 'median' ? over : `${over} successes`})`;
}

/** Such as ` on the worst of 5 seeds`, or nothing for one seed. */
export function describeSeeds({ over = 'worst', seeds }: Pick<Check, 'over' | 'seeds'>): string {
  if (!seeds) return '';
  if (typeof over === 'string') return ` on the ${over} of ${seeds.count} seeds`;
  return ` on ${over} of ${seeds.count} seeds${seeds.meeting === undefined ? '' : `, met on ${seeds.meeting}`}`;
}

/** Such as `recall = 0.962, floor >= 0.99 (the reason) experiments/radio.yaml:14`. */
export function describeCheck(outcome: Check): string {
  const { metric, value, floor, because, declaredAt } = outcome;
  let reading = 'was not reported';
  if (typeof value === 'number') reading = `= ${formatValue(value, floor)}`;
  else if (value) reading = `is unavailable (${value.unavailable})`;
  return `${metric} ${reading}, ${describeFloor(outcome)}${describeSeeds(outcome)} (${because.replace(/\s+/g, ' ')}) ${declaredAt}`;
}
