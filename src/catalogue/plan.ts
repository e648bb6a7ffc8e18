import type { Component, Contract, Kind } from '../core/component.js';
import type { Bound } from '../core/gate.js';
import type { Protocol } from '../records/comparison.js';
import type { Expectation } from '../records/results.js';
import type { SourceFile } from './located.js';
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

export interface Stage {
  /** Also the name of its folder. */
  name: string;
  kind: Kind;
  component: Component;
  /** May hold templates, which the runner fills from `wires`. */
  parameters: Record<string, unknown>;
  origins: Record<string, string>;
  contract: Contract;
  /** By placeholder name, such as `in.image`. Several when a needed experiment is a matrix. */
  wires: Record<string, Wire[]>;
  metricPrefix: string;
  sharesFolder: boolean;
  env: Record<string, string>;
  /** Why an optional scorer will not run. */
  absent?: string;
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

/** The trials to run, each after those it needs. */
export interface Plan {
  folder: string;
  sources: SourceFile[];
  trials: Trial[];
  checkout: string;
  /** A trial and those it needs, as they are with `{checkout}` naming another folder. */
  trialAt(id: string, checkout: string): { trial: Trial; needed: Trial[] };
}
