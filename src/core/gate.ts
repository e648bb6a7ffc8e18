import type { Measurement } from './metric.js';

export type Sense = 'min' | 'max';

/** One side of a gate. */
export interface Bound {
  metric: string;
  sense: Sense;
  floor: number;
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
}

export function holds(value: Measurement | undefined, sense: Sense, floor: number): boolean {
  return typeof value === 'number' && (sense === 'min' ? value >= floor : value <= floor);
}

export function check(bound: Bound, value: Measurement | undefined): Check {
  return { ...bound, value, passed: holds(value, bound.sense, bound.floor) };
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

/** Such as `recall = 0.962, floor >= 0.99 (the reason) experiments/radio.yaml:14`. */
export function describeCheck(outcome: Check): string {
  const { metric, value, floor, because, declaredAt } = outcome;
  let reading = 'was not reported';
  if (typeof value === 'number') reading = `= ${formatValue(value, floor)}`;
  else if (value) reading = `is unavailable (${value.unavailable})`;
  return `${metric} ${reading}, ${describeFloor(outcome)} (${because}) ${declaredAt}`;
}
