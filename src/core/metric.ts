import { StageError } from './errors.js';

/** A finite number, or the reason there is none. */
export type Measurement = number | { unavailable: string };

export type Metrics = Record<string, Measurement>;

export interface MetricSpec {
  summary: string;
  /** Empty for a count or a pure ratio. */
  unit: string;
  better: 'higher' | 'lower' | 'zero' | 'neither';
  /** The change between two runs that is still no regression, in the metric's unit. */
  tolerance?: number;
}

/** Turns NaN and infinities into an unavailable measurement, so that they can never pass a gate. */
export function measured(value: number, otherwise = `the value is ${value}`): Measurement {
  return Number.isFinite(value) ? value : { unavailable: otherwise };
}

/** Adds a metric, refusing a second value: either one could be the one that should have failed. */
export function addMetric(metrics: Map<string, Measurement>, name: string, value: Measurement, where: string): void {
  if (metrics.has(name)) {
    throw new StageError('metrics', `${where}: the metric "${name}" is given twice; give each value its own name`);
  }
  metrics.set(name, value);
}

/** What a stage cost. The runner reports each as the metric `STAGE.NAME`. */
export interface Costs {
  wall_s: number;
  cpu_s: Measurement;
  peak_mib: Measurement;
}

export const COST_NAMES = ['wall_s', 'cpu_s', 'peak_mib'] as const satisfies (keyof Costs)[];

/** The cost of doing two things one after the other. */
export function addCosts(first: Costs, second: Costs): Costs {
  const combine = (a: Measurement, b: Measurement, operation: (a: number, b: number) => number): Measurement =>
    typeof a !== 'number' ? a : typeof b !== 'number' ? b : operation(a, b);
  return {
    wall_s: first.wall_s + second.wall_s,
    cpu_s: combine(first.cpu_s, second.cpu_s, (a, b) => a + b),
    peak_mib: combine(first.peak_mib, second.peak_mib, Math.max),
  };
}

export const SPAN_FIGURES = [...COST_NAMES, 'allocated_mib'] as const;

export const NO_PROCESS: Measurement = { unavailable: 'this stage runs no process' };
