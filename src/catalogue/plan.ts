import type { Contract, Kind } from '../core/component.js';
import type { Bound } from '../core/gate.js';
import type { Trait } from '../core/metric.js';
import type { Registered, Registry } from '../core/registry.js';
import type { Protocol } from '../records/comparison.js';
import type { Expectation } from '../records/results.js';
import type { SourceFile } from './located.js';
import type { Selection } from './select.js';
import type { Requirement } from './settings.js';

/** An artifact of an earlier stage, or of a needed trial. */
export interface Wire {
  trial?: string;
  stage: string;
  role: string;
  truth: boolean;
}

/** The wire to a needed trial's own `metrics.tsv`. */
export const METRICS_ROLE = 'metrics';

/** What an error is put down to when it comes before the first stage. */
export const SETUP_STAGE = 'setup';

export const BENCH_STAGE = 'bench';

/** A reference is a workflow that is not under test. */
export type StageKind = Kind | 'reference';

export interface Stage {
  /** Also the name of its folder. */
  name: string;
  kind: StageKind;
  /** Whose work it does or scores. Datasets and databases serve both. */
  line?: 'workflow' | 'reference';
  component: Registered;
  /** May hold templates, which the runner fills from `wires`. */
  parameters: Record<string, unknown>;
  origins: Record<string, string>;
  contract: Contract;
  /** By placeholder name, such as `in.image`. Several when a needed experiment is a matrix. */
  wires: Record<string, Wire[]>;
  metricPrefix: string;
  /** The folder that it works in with other steps, in place of its own. */
  sharedFolder?: string;
  env: Record<string, string>;
  optional?: boolean;
  /** Why an optional scorer will not run. */
  absent?: string;
  /** Why the cache, which serves stages of its kind, must not serve this one. */
  uncached?: string;
  /** The control by which this scorer spoils its input first. */
  control?: string;
}

/** A negative control that an experiment declares. */
export interface OwnControl {
  name: string;
  /** The metrics whose gates it must trip. Default: all but those of time and memory. */
  trips?: string[];
  /** `false` in the catalogue, which switches off a scorer's control of this name. */
  isOff: boolean;
}

/** One cell of one experiment, ready to run. */
export interface Trial {
  id: string;
  /** The id that selects all of its matrix. */
  experiment: string;
  description?: string;
  declaredAt: string;
  labels: string[];
  matrix: Record<string, unknown>;
  /** The condition that picks out this cell. */
  when: Record<string, string>;
  seed: number;
  /** Absent when not declared: the trial then counts as one core, and thread variables are left alone. */
  threads?: number;
  exclusive: boolean;
  timeoutSeconds?: number;
  env: Record<string, string>;
  requirements: Requirement[];
  needs: string[];
  stages: Stage[];
  bounds: Bound[];
  expectation?: Expectation;
  /** What the catalogue says of metrics, over what their components do. */
  traits: Record<string, Trait>;
  controls: OwnControl[];
  /** With several seeds, these run the stages, and this trial only judges them together. */
  repeats?: Trial[];
  /** What the tasks of a built-in engine may allocate at one time. */
  memoryBytes?: number;
  bench?: BenchPlan;
  /** The steps that `bench` times against, wired to the same dataset. */
  reference?: Stage[];
  /** Its place on a profile's ladder. */
  size?: number;
  /** Makes this the trial that fits the costs of these cells. */
  sweep?: { id: string; size?: number; threads: number }[];
  unit?: string;
}

export const AGAINST_REFERENCE = 'reference';

export interface BenchPlan extends Omit<Protocol, 'seed'> {
  /** `reference`, `latest-tag` or a git ref. */
  against: string;
  build?: string[];
  because: string;
  declaredAt: string;
}

export interface Variation {
  seed: number;
  control?: string;
}

/** The trials to run, each after those it needs. */
export interface Plan {
  folder: string;
  sources: SourceFile[];
  trials: Trial[];
  checkout: string;
  /** The built-in components and those of the plug-ins. */
  registry: Registry;
  /** What chose the trials, and the seed that replaces their own. */
  request: Selection & { seed?: number };
  /** A trial on one seed, perhaps under one of its own controls, with no gate and no benchmark. */
  variant(id: string, variation: Variation): Trial;
  /** A trial and those it needs, as they are with `{checkout}` naming another folder. */
  trialAt(id: string, checkout: string): { trial: Trial; needed: Trial[] };
}

export function seedFolder(seed: number): string {
  return `seed-${seed}`;
}

/** Everything that the runner schedules for these trials, each after those it needs. */
export function withRepeats(trials: readonly Trial[]): Trial[] {
  return trials.flatMap((trial) =>
    trial.repeats ? [...trial.repeats, { ...trial, needs: trial.repeats.map(({ id }) => id) }] : trial,
  );
}

/** The same steps, but reading whatever else they need from a trial that has already made it. */
export function readingFrom(trial: string, steps: readonly Stage[]): Stage[] {
  const isOwn = (wire: Wire): boolean => wire.trial !== undefined || steps.some(({ name }) => name === wire.stage);
  return steps.map((step) => {
    const wires = Object.entries(step.wires).map(([name, list]) => [
      name,
      list.map((wire) => (isOwn(wire) ? wire : { ...wire, trial })),
    ]);
    return { ...step, wires: Object.fromEntries(wires) };
  });
}

/** The trial as a mere measurement: nothing is judged, timed or expected of it. */
export function unjudged(trial: Trial): Trial {
  return { ...trial, bounds: [], expectation: undefined, bench: undefined, repeats: undefined };
}
