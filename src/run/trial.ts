import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { BENCH_STAGE, METRICS_ROLE, SETUP_STAGE, type Stage, type Trial, type Wire } from '../catalogue/plan.js';
import { declaredMetrics } from '../catalogue/stages.js';
import { mapPaths, type Paths } from '../core/artifact.js';
import { InputError, StageError, toFailure } from '../core/errors.js';
import { type Check, check } from '../core/gate.js';
import { addCosts, addMetric, type Measurement, type Metrics } from '../core/metric.js';
import type { Environment } from '../core/variables.js';
import { unixSeconds } from '../execute/spans.js';
import { newMarker } from '../execute/terminate.js';
import { shortPath } from '../io/files.js';
import { logTail } from '../io/log.js';
import { type Comparison, isBenchMetric } from '../records/comparison.js';
import type { ErrorRecord, ExperimentResult, StageRecord } from '../records/results.js';
import { formatSeconds } from '../report/wording.js';
import { knownEnvironment, trialEnvironment } from './environment.js';
import { reasonToSkip } from './requirements.js';
import { StageRun } from './stage.js';
import { costMetrics, spanMetrics } from './stage-metrics.js';
import { judgeExperiment } from './verdict.js';

/** What the trials of one run have in common. */
export interface Batch {
  runFolder: string;
  env: Environment;
  signal: AbortSignal;
  finished: Pick<ReadonlyMap<string, Pick<ExperimentResult, 'status' | 'stages' | 'metrics'>>, 'get'>;
  cpuProfile?: boolean;
  onStage(id: string, stage: string): void;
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
export class TrialRun {
  readonly #trial: Trial;
  readonly #batch: Batch;
  readonly #folder: string;
  readonly #metrics = new Map<string, Measurement>();
  readonly #ownChecks: Check[] = [];
  readonly #records: StageRecord[] = [];
  #current: { stage: string; log: string };

  constructor(trial: Trial, batch: Batch) {
    this.#trial = trial;
    this.#batch = batch;
    this.#folder = join(batch.runFolder, trial.id);
    this.#current = { stage: SETUP_STAGE, log: join(this.#folder, 'setup.log') };
  }

  async run(): Promise<ExperimentResult> {
    const { seed, timeoutSeconds, bounds } = this.#trial;
    const startMs = performance.now();
    const stopper = new AbortController();
    const interrupt = (): void => stopper.abort(new StageError('interrupted', 'the run was interrupted'));
    const expire = (seconds: number): void =>
      stopper.abort(new StageError('timeout', `timed out after ${formatSeconds(seconds)}`));
    const timer = timeoutSeconds && setTimeout(expire, timeoutSeconds * 1000, timeoutSeconds);
    this.#batch.signal.addEventListener('abort', interrupt);

    let skip: string | undefined;
    let comparison: Comparison | undefined;
    let error: ErrorRecord | undefined;
    try {
      mkdirSync(this.#folder, { recursive: true });
      skip = this.#reasonToSkip();
      if (!skip) {
        await this.#runStages(stopper.signal);
        // A benchmark's runs each get the time limit afresh.
        clearTimeout(timer);
        comparison = await this.#analyse();
      }
    } catch (thrown) {
      error = this.#describe(stopper.signal.aborted ? stopper.signal.reason : thrown);
    }
    clearTimeout(timer);
    this.#batch.signal.removeEventListener('abort', interrupt);

    // After an error, only what was measured can be judged. Nor is a candidate to blame for a baseline that failed.
    const judged = bounds.filter(({ metric }) => {
      return skip || error
        ? this.#metrics.has(metric)
        : !(comparison?.verdict === 'not checked' && isBenchMetric(metric));
    });
    const gates = [...judged.map((bound) => check(bound, this.#metrics.get(bound.metric))), ...this.#ownChecks];
    return {
      ...(skip ? { status: 'skipped', reason: skip } : judgeExperiment({ error, gates, comparison }, this.#trial)),
      error,
      seed,
      wallSeconds: (performance.now() - startMs) / 1000,
      metrics: Object.fromEntries(this.#metrics),
      gates,
      stages: this.#records,
      comparison,
    };
  }

  #reasonToSkip(): string | undefined {
    const { requirements, needs, env } = this.#trial;
    const reason = reasonToSkip(requirements, (own) => knownEnvironment(this.#batch.env, [env, own]));
    if (reason) return reason;
    const having = (status: string): string | undefined =>
      needs.find((id) => this.#batch.finished.get(id)?.status === status);
    if (having('error')) throw new StageError('dependency', `it needs ${having('error')}, which ended in an error`);
    return having('skipped') && `it needs ${having('skipped')}, which was skipped`;
  }

  async #runStages(signal: AbortSignal): Promise<void> {
    const trial = this.#trial;
    const env = trialEnvironment(this.#batch.env, trial);
    const site = {
      trial,
      folder: this.#folder,
      env,
      signal,
      marker: newMarker(),
      cpuProfile: this.#batch.cpuProfile,
      follow: (wire: Wire) => this.#follow(wire),
    };
    const runs = trial.stages.filter(({ absent }) => !absent).map((stage) => new StageRun(stage, site));
    for (const run of runs) await run.setUp(this.#current.log);
    for (const run of runs) {
      signal.throwIfAborted();
      this.#current = { stage: run.stage.name, log: run.log };
      this.#batch.onStage(trial.id, run.stage.name);
      await this.#runStage(run);
    }
    const steps = runs.filter(({ stage }) => stage.kind === 'workflow' && stage.name !== 'workflow');
    if (steps.length > 0)
      this.#add(costMetrics('workflow', steps.flatMap(({ costs }) => costs ?? []).reduce(addCosts)), 'workflow');
    for (const stage of trial.stages) {
      if (!stage.absent) continue;
      for (const name of declaredMetrics(stage))
        addMetric(this.#metrics, name, { unavailable: stage.absent }, stage.name);
    }
  }

  async #runStage(run: StageRun): Promise<void> {
    const { name, component, metricPrefix } = run.stage;
    const inRun = (path: string): string => shortPath(path, this.#batch.runFolder);
    let artifacts: StageRecord['artifacts'] = [];
    const start_s = unixSeconds();
    try {
      const products = await run.run();
      artifacts = (await run.collect(products)).map((artifact) => ({
        ...artifact,
        paths: mapPaths(artifact.paths, inRun),
      }));
      for (const [metric, value] of Object.entries(products.metrics ?? {}))
        addMetric(this.#metrics, metricPrefix + metric, value, name);
      for (const own of products.checks ?? []) {
        this.#ownChecks.push({ ...own, metric: metricPrefix + own.metric, declaredAt: inRun(own.declaredAt) });
      }
    } finally {
      const { costs, identity, peakMethod, spans } = run;
      if (costs)
        this.#records.push({
          name,
          component: component.name,
          identity,
          revealed: revealedTo(run.stage),
          start_s,
          costs,
          peakMethod,
          spans,
          artifacts,
        });
    }
    const record = this.#records[this.#records.length - 1];
    this.#add({ ...costMetrics(name, record.costs), ...spanMetrics(record) }, name);
  }

  async #analyse(): Promise<Comparison | undefined> {
    const [trial, batch] = [this.#trial, this.#batch];
    if (!batch.analyse || !(trial.bench || trial.sweep)) return undefined;
    this.#current = { stage: BENCH_STAGE, log: join(this.#folder, BENCH_STAGE, 'candidate.build.log') };
    const own = { status: 'passed', stages: this.#records, metrics: {} } as const;
    const finished = { get: (id: string) => (id === trial.id ? own : batch.finished.get(id)) };
    const { metrics, checks = [], comparison } = await batch.analyse(trial, { ...batch, finished, cpuProfile: false });
    this.#add(metrics, BENCH_STAGE);
    this.#ownChecks.push(...checks);
    return comparison;
  }

  #add(metrics: Metrics, stage: string): void {
    for (const [name, value] of Object.entries(metrics)) addMetric(this.#metrics, name, value, stage);
  }

  #follow({ trial, stage, role, truth }: Wire): Paths {
    const { runFolder, finished } = this.#batch;
    if (trial && !stage && role === METRICS_ROLE) return join(runFolder, trial, 'metrics.tsv');
    const records = trial ? finished.get(trial)?.stages : this.#records;
    const artifact = records
      ?.find(({ name }) => name === stage)
      ?.artifacts.find((made) => made.role === role && made.truth === truth);
    if (!artifact) throw new InputError(`it reads "${role}", which ${stage} does not make from these inputs`);
    return mapPaths(artifact.paths, (path) => resolve(runFolder, path));
  }

  #describe(thrown: unknown): ErrorRecord {
    const { errorClass, message } = toFailure(thrown);
    const { stage, log } = this.#current;
    const logged = existsSync(log) ? { log: shortPath(log, this.#batch.runFolder), logTail: logTail(log) } : {};
    return { stage, class: errorClass, message, ...logged };
  }
}

function revealedTo({ kind, wires }: Stage): string[] | undefined {
  const roles = Object.values(wires)
    .flat()
    .filter((wire) => wire.truth)
    .map((wire) => wire.role);
  return kind === 'workflow' && roles.length > 0 ? [...new Set(roles)] : undefined;
}
