import type { Artifact } from '../core/artifact.js';
import type { ErrorClass } from '../core/errors.js';
import type { Check } from '../core/gate.js';
import type { Costs, Metrics } from '../core/metric.js';
import type { SpanTotal } from '../core/span.js';
import type { Comparison } from './comparison.js';

/** Of `summary.json`, `run.json` and each `result.json`. */
export const FORMAT_VERSION = 1;

/** `inconclusive` is for good science with a benchmark that neither passed nor failed. */
export type Status = 'passed' | 'failed' | 'error' | 'skipped' | 'inconclusive';

/** A known failure: either gates that fail, or a class of error. */
export interface Expectation {
  fail?: string[];
  error?: ErrorClass;
  /** Where the error is expected. Default: in the workflow, or in setup. */
  stage?: string;
  because: string;
}

export interface StageRecord {
  name: string;
  component: string;
  /** Such as the program's version and the hash of its source. */
  identity?: Record<string, string>;
  /** The truth roles that a workflow step was shown. */
  revealed?: string[];
  /** Unix time. */
  start_s: number;
  costs: Costs;
  peakMethod?: string;
  spans?: SpanTotal[];
  /** Paths inside the run folder are relative to it. */
  artifacts: Artifact[];
}

export interface ErrorRecord {
  stage: string;
  class: ErrorClass;
  message: string;
  /** Relative to the run folder. */
  log?: string;
  logTail?: string;
}

export interface ExperimentResult {
  status: Status;
  /** Why it was skipped, or why it failed when no gate did. */
  reason?: string;
  /** Present when it failed exactly as expected, which does not fail the run. */
  known?: Expectation;
  error?: ErrorRecord;
  seed: number;
  wallSeconds: number;
  metrics: Metrics;
  gates: Check[];
  stages: StageRecord[];
  comparison?: Comparison;
}

/** Each experiment counts once: a known failure counts only as `known`. */
export type Counts = Record<Status | 'known', number>;

export interface Summary {
  formatVersion: number;
  status: Exclude<Status, 'skipped'>;
  /** Why the run did not pass, when no experiment is to blame. */
  reason?: string;
  interrupted: boolean;
  warnings: string[];
  startedAt: string;
  wallSeconds: number;
  counts: Counts;
  experiments: Record<string, ExperimentResult>;
}
