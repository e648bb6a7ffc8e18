import { StageError } from './errors.js';

/** A finite number, or the reason there is none. */
export type Measurement = number | { unavailable: string };

export type Metrics = Record<string, Measurement>;

export const DIRECTIONS = ['higher', 'lower', 'zero', 'neither'] as const;

/** In the metric's unit, or as a share of the earlier value. */
export type Tolerance = number | `${string}%`;

/** The tolerance in the metric's unit. A metric that declares none may move by 1%. */
export function toleranceAt(value: number, tolerance: Tolerance = '1%'): number {
  return typeof tolerance === 'number' ? tolerance : (Math.abs(value) * Number.parseFloat(tolerance)) / 100;
}

/** How to read a change in a metric. */
export interface Trait {
  better?: (typeof DIRECTIONS)[number];
  /** The change between two runs that is still no regression. */
  tolerance?: Tolerance;
  /** Makes it a proportion, out of this many things or of as many as this metric counts. */
  out_of?: number | string;
}

export interface MetricSpec extends Trait {
  summary: string;
  /** Empty for a count or a pure ratio. */
  unit: string;
  better: NonNullable<Trait['better']>;
}

/** Nothing that a spreadsheet would take for a formula, or that would break a row of a table. */
const METRIC_NAME = /^[\p{L}\p{N}_][^\p{Cc}"]*$/u;

/** Turns NaN and infinities into an unavailable measurement, so that they can never pass a gate. */
export function measured(value: number, otherwise = `the value is ${value}`): Measurement {
  return Number.isFinite(value) ? value : { unavailable: otherwise };
}

/** Adds a metric, refusing a second value: either one could be the one that should have failed. */
export function addMetric(metrics: Map<string, Measurement>, name: string, value: Measurement, where: string): void {
  if (!METRIC_NAME.test(name))
    throw new StageError(
      'metrics',
      `${where}: ${JSON.stringify(name)} cannot name a metric; start with a letter or digit`,
    );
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

/** Whether the runner measured it, as time or memory, which follow the machine and not the science. */
export function isCostMetric(name: string, stages: readonly { name: string }[]): boolean {
  const [owner, figure, ...rest] = name.split('.');
  if (owner === 'bench') return true;
  if (owner !== 'workflow' && !stages.some((stage) => stage.name.split('/').at(-1) === owner)) return false;
  return rest.length > 0 ? figure === 'span' : SPAN_FIGURES.some((known) => known === figure);
}
