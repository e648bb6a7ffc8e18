import type { Artifact } from '../core/artifact.js';
import type { Kind } from '../core/component.js';
import type { Provenance } from '../core/download.js';
import type { ErrorClass } from '../core/errors.js';
import type { Check } from '../core/gate.js';
import type { Costs, Measurement, Metrics, Trait } from '../core/metric.js';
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

/** Whether a stage came from the cache and, if not, why it ran. */
export type CacheUse = { hit: true } | { hit: false; reason: string };

export interface StageRecord {
  name: string;
  kind: Kind | 'reference';
  component: string;
  /** Such as the program's version and the hash of its source. */
  identity?: Record<string, string>;
  downloads?: Provenance[];
  cache?: CacheUse;
  /** How a reference turned its input down, where the experiment went on without it. */
  refusal?: string;
  /** The truth roles that a workflow step was shown. */
  revealed?: string[];
  /** Unix time. */
  start_s: number;
  costs: Costs;
  peakMethod?: string;
  spans?: SpanTotal[];
  /** They are in the stage's folder. */
  hasFigures?: boolean;
  warnings?: string[];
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
  /** `file:line` of the experiment. */
  declaredAt?: string;
  seed: number;
  wallSeconds: number;
  /** With several seeds, the medians. */
  metrics: Metrics;
  /** How to read a change in each metric, where that is known. A proportion's `out_of` is a number. */
  traits?: Record<string, Trait>;
  seeds?: { seed: number; metrics: Metrics }[];
  gates: Check[];
  stages: StageRecord[];
  comparison?: Comparison;
}

/** Each experiment counts once: a known failure counts only as `known`. */
export type Counts = Record<Status | 'known', number>;

/** One way in which a run differs from its baseline. */
export interface Difference {
  id?: string;
  metric?: string;
  message: string;
}

export interface BaselineReport {
  folder: string;
  comparedMetrics: number;
  regressions: Difference[];
  /** Differences of identity, which may explain a change and are no failure. */
  explanations: Difference[];
  /** Metrics that moved without being a regression. */
  changes: Difference[];
}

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
  baseline?: BaselineReport;
  experiments: Record<string, ExperimentResult>;
}

/** The gate that decides for a metric. With several seeds its value is that of the seed it judges, and not the median. */
export function decidingGate({ gates }: Pick<ExperimentResult, 'gates'>, metric: string): Check | undefined {
  const own = gates.filter((gate) => gate.metric === metric);
  return own.find(({ passed }) => !passed) ?? own[0];
}

export function judgedValue(result: ExperimentResult, metric: string): Measurement | undefined {
  return decidingGate(result, metric)?.value ?? result.metrics[metric];
}
