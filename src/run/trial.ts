import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { BENCH_STAGE, type Trial } from '../catalogue/plan.js';
import { StageError, toFailure } from '../core/errors.js';
import { type Check, check } from '../core/gate.js';
import type { Metrics } from '../core/metric.js';
import { shortPath } from '../io/files.js';
import { logTail } from '../io/log.js';
import { type Comparison, isBenchMetric } from '../records/comparison.js';
import type { ErrorRecord, ExperimentResult } from '../records/results.js';
import { formatSeconds } from '../report/wording.js';
import { reasonToSkip } from './requirements.js';
import { type Grounds, Stages } from './stages.js';
import { describeTraits } from './traits.js';
import { judgeExperiment } from './verdict.js';

/** What the trials of one run have in common. */
export interface Batch extends Grounds {
  signal: AbortSignal;
  analyse?: Analyser;
}

export interface Findings {
  metrics: Metrics;
  checks?: Check[];
  comparison?: Comparison;
}

/** Carries out a trial's benchmark or fit. The batch that it gets holds the trial's own stages as finished. */
export type Analyser = (trial: Trial, batch: Batch) => Promise<Findings>;

/** One trial, from its requirements to its verdict. A failure becomes part of the result and is never thrown. */
export async function runTrial(trial: Trial, batch: Batch): Promise<ExperimentResult> {
  const { seed, timeoutSeconds, bounds } = trial;
  const startMs = performance.now();
  const stages = new Stages(trial, batch);
  const stopper = new AbortController();
  const interrupt = (): void => stopper.abort(new StageError('interrupted', 'the run was interrupted'));
  const expire = (seconds: number): void =>
    stopper.abort(new StageError('timeout', `timed out after ${formatSeconds(seconds)}`));
  batch.signal.addEventListener('abort', interrupt);

  let timer: NodeJS.Timeout | undefined;
  let skip: string | undefined;
  let comparison: Comparison | undefined;
  let error: ErrorRecord | undefined;
  try {
    mkdirSync(join(batch.runFolder, trial.id), { recursive: true });
    skip = reasonToSkip(trial, batch.env) ?? unmetNeed(trial, batch);
    if (!skip) {
      // The time limit is for the work. Downloads have their own, and a benchmark's runs each get it afresh.
      await stages.download(stopper.signal);
      if (timeoutSeconds) timer = setTimeout(expire, timeoutSeconds * 1000, timeoutSeconds);
      await stages.setUp();
      await stages.run();
      clearTimeout(timer);
      comparison = await analyse(trial, batch, stages);
    }
  } catch (thrown) {
    error = describeError(stopper.signal.aborted ? stopper.signal.reason : thrown, stages.current, batch.runFolder);
  }
  clearTimeout(timer);
  batch.signal.removeEventListener('abort', interrupt);

  // After an error, only what was measured can be judged. Nor is a candidate to blame for a baseline that failed.
  const judged = bounds.filter(({ metric }) =>
    skip || error ? stages.metrics.has(metric) : !(comparison?.verdict === 'not checked' && isBenchMetric(metric)),
  );
  const gates = [...judged.map((bound) => check(bound, stages.metrics.get(bound.metric))), ...stages.checks];
  const metrics = Object.fromEntries(stages.metrics);
  return {
    ...(skip ? { status: 'skipped', reason: skip } : judgeExperiment({ error, gates, comparison }, trial)),
    error,
    seed,
    wallSeconds: (performance.now() - startMs) / 1000,
    metrics,
    traits: describeTraits(trial, metrics, gates, stages.totals),
    gates,
    stages: stages.records,
    comparison,
  };
}

function unmetNeed({ needs }: Trial, { finished }: Batch): string | undefined {
  const having = (status: string): string | undefined => needs.find((id) => finished.get(id)?.status === status);
  if (having('error')) throw new StageError('dependency', `it needs ${having('error')}, which ended in an error`);
  return having('skipped') && `it needs ${having('skipped')}, which was skipped`;
}

async function analyse(trial: Trial, batch: Batch, stages: Stages): Promise<Comparison | undefined> {
  if (!batch.analyse || !(trial.bench || trial.sweep)) return undefined;
  stages.current = { stage: BENCH_STAGE, log: join(batch.runFolder, trial.id, BENCH_STAGE, 'candidate.build.log') };
  const own = { status: 'passed', stages: stages.records, metrics: {} } as const;
  const finished = { get: (id: string) => (id === trial.id ? own : batch.finished.get(id)) };
  const {
    metrics,
    checks = [],
    comparison,
  } = await batch.analyse(trial, { ...batch, finished, cpuProfile: false, wantsFigures: false, caching: undefined });
  stages.add(metrics, BENCH_STAGE);
  stages.checks.push(...checks);
  return comparison;
}

function describeError(thrown: unknown, { stage, log }: Stages['current'], runFolder: string): ErrorRecord {
  const { errorClass, message } = toFailure(thrown);
  const logged = existsSync(log) ? { log: shortPath(log, runFolder), logTail: logTail(log) } : {};
  return { stage, class: errorClass, message, ...logged };
}
