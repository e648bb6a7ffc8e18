// The stages of one trial, in order.
import { dirname, join, resolve } from 'node:path';
import { METRICS_ROLE, SETUP_STAGE, type Stage, type Trial, type Wire } from '../catalogue/plan.js';
import { declaredMetrics } from '../catalogue/stages.js';
import { type Artifact, listPaths, mapPaths } from '../core/artifact.js';
import { InputError, StageError, toFailure } from '../core/errors.js';
import type { Check } from '../core/gate.js';
import { addCosts, addMetric, COST_NAMES, type Measurement, type Metrics } from '../core/metric.js';
import { suggest } from '../core/suggest.js';
import type { Environment } from '../core/variables.js';
import { unixSeconds } from '../execute/spans.js';
import { newMarker } from '../execute/terminate.js';
import { isInside, shortPath } from '../io/files.js';
import { stampOf } from '../io/tree.js';
import type { ExperimentResult, StageRecord } from '../records/results.js';
import type { Caching } from './cached-stage.js';
import { trialEnvironment } from './environment.js';
import { type Made, StageRun } from './stage.js';
import { costMetrics, spanMetrics } from './stage-metrics.js';

export interface Grounds {
  runFolder: string;
  env: Environment;
  finished: Pick<ReadonlyMap<string, Pick<ExperimentResult, 'status' | 'stages' | 'metrics'>>, 'get'>;
  cpuProfile?: boolean;
  wantsFigures?: boolean;
  caching?: Caching;
  onStage(id: string, stage: string, detail?: string): void;
}

/** What the stages found stays readable after one has failed. */
export class Stages {
  readonly metrics = new Map<string, Measurement>();
  readonly totals = new Map<string, number>();
  /** The verdicts that programs gave on themselves. */
  readonly checks: Check[] = [];
  readonly records: StageRecord[] = [];
  /** Where an error is put down to. */
  current: { stage: string; log: string };
  readonly #trial: Trial;
  readonly #grounds: Grounds;
  readonly #folder: string;
  /** Why each stage that is left out is. */
  readonly #absent = new Map<Stage, string>();
  /** Of the outputs so far, for as long as a stage that the cache may serve is still to come. */
  readonly #stamps = new Map<string, string>();
  readonly #neighbours = new Map<string, string>();
  #runs: StageRun[] = [];

  constructor(trial: Trial, grounds: Grounds) {
    this.#trial = trial;
    this.#grounds = grounds;
    this.#folder = join(grounds.runFolder, trial.id);
    this.current = { stage: SETUP_STAGE, log: join(this.#folder, 'setup.log') };
    for (const stage of trial.stages) if (stage.absent) this.#absent.set(stage, stage.absent);
  }

  async download(signal: AbortSignal): Promise<void> {
    const [trial, { env, cpuProfile, wantsFigures, onStage }] = [this.#trial, this.#grounds];
    const site = {
      trial,
      folder: this.#folder,
      env: trialEnvironment(env, trial),
      signal,
      marker: newMarker(),
      cpuProfile,
      wantsFigures,
      artifact: (wire: Wire) => this.#follow(wire),
      onProgress: (text: string) => onStage(trial.id, this.current.stage, text),
    };
    this.#runs = trial.stages.filter(({ absent }) => !absent).map((stage) => new StageRun(stage, site));
    for (const run of this.#runs) await run.download();
  }

  /** Returns the runs, which now know their identities. */
  async setUp(): Promise<readonly StageRun[]> {
    for (const run of this.#runs) await run.setUp(this.current.log);
    return this.#runs;
  }

  async run(): Promise<void> {
    for (const run of this.#runs) {
      if (this.#absent.has(run.stage)) continue;
      run.site.signal.throwIfAborted();
      this.current = { stage: run.stage.name, log: run.log };
      this.#grounds.onStage(this.#trial.id, run.stage.name);
      await this.#runStage(run).catch((error) => this.#goOnWithout(run, error));
    }
    const steps = this.#runs.filter(({ stage }) => stage.kind === 'workflow');
    if (steps.length > 0 && !steps.some(({ stage }) => stage.name === 'workflow'))
      this.add(costMetrics('workflow', steps.flatMap(({ costs }) => costs ?? []).reduce(addCosts)), 'workflow');
    for (const [stage, unavailable] of this.#absent)
      for (const name of declaredMetrics(stage)) addMetric(this.metrics, name, { unavailable }, stage.name);
    for (const [name, { out_of }] of Object.entries(this.#trial.traits)) {
      if (typeof out_of === 'string' && this.metrics.has(name) && !this.metrics.has(out_of))
        throw new StageError(
          'metrics',
          `${name} is out of "${out_of}", which was not reported${suggest(out_of, this.metrics.keys())}`,
        );
    }
  }

  add(metrics: Metrics, stage: string): void {
    for (const [name, value] of Object.entries(metrics)) addMetric(this.metrics, name, value, stage);
  }

  async #runStage(run: StageRun): Promise<void> {
    const { name, kind, component, metricPrefix } = run.stage;
    const inRun = (path: string): string => shortPath(path, this.#grounds.runFolder);
    const start_s = unixSeconds();
    let artifacts: Artifact[] = [];
    let made: Made | undefined;
    try {
      made = await this.#make(run);
      artifacts = made.artifacts.map((artifact) => ({ ...artifact, paths: mapPaths(artifact.paths, inRun) }));
      for (const [metric, value] of Object.entries(made.metrics ?? {}))
        addMetric(this.metrics, metricPrefix + metric, value, name);
      for (const [metric, total] of Object.entries(made.totals ?? {})) this.totals.set(metricPrefix + metric, total);
      // The reference is not under test.
      for (const own of kind === 'reference' ? [] : (made.checks ?? []))
        this.checks.push({ ...own, metric: metricPrefix + own.metric, declaredAt: inRun(own.declaredAt) });
    } finally {
      const { costs, identity, downloads, cache, peakMethod, spans } = run;
      const revealed = revealedTo(run.stage);
      if (costs)
        this.records.push({
          name,
          kind,
          component: component.name,
          identity,
          downloads,
          cache,
          revealed,
          start_s,
          costs,
          peakMethod,
          spans,
          hasFigures: made?.hasFigures,
          warnings: made?.warnings,
          artifacts,
        });
    }
    const record = this.records[this.records.length - 1];
    const unmeasured = Object.fromEntries(
      COST_NAMES.map((cost) => [`${name}.${cost}`, { unavailable: 'it came from the cache' }]),
    );
    this.add(run.cache?.hit ? unmeasured : { ...costMetrics(name, record.costs), ...spanMetrics(record) }, name);
  }

  async #make(run: StageRun): Promise<Made> {
    const { caching } = this.#grounds;
    if (!caching || !isCacheable(run.stage)) return run.make();
    const inputsHold = (): boolean => [...this.#stamps].every(([path, stamp]) => stampOf(path) === stamp);
    const made = await (await import('./cached-stage.js')).runCached(run, caching, {
      inputsHold,
      neighbours: this.#neighbours,
    });
    if (this.#runs.findLast(({ stage }) => isCacheable(stage)) === run) return made;
    const { hashNeighbours } = await import('./cache-key.js');
    this.#neighbours.set(
      run.stage.name,
      await hashNeighbours(join(run.folder, 'out'), made.artifacts, run.site.signal),
    );
    // The folder, and not just the file, because programs write an index beside their input.
    for (const path of made.artifacts.flatMap(({ paths }) => listPaths(paths))) {
      const watched = isInside(dirname(path), join(run.folder, 'out')) ? dirname(path) : path;
      if (!this.#stamps.has(watched)) this.#stamps.set(watched, stampOf(watched));
    }
    return made;
  }

  /** A reference may turn an input down without harm, if every scorer that reads it is optional. */
  async #goOnWithout({ stage, log, site }: StageRun, error: unknown): Promise<void> {
    if (stage.kind !== 'reference' || site.signal.aborted || !(await import('./cached-stage.js')).isRefusal(error, log))
      throw error;
    const { stages } = this.#trial;
    const lost: Stage[] = [];
    const isLost = (wire: Wire): boolean => !wire.trial && lost.some(({ name }) => name === wire.stage);
    for (const later of stages.slice(stages.indexOf(stage)))
      if (later.kind === 'reference' || Object.values(later.wires).flat().some(isLost)) lost.push(later);
    const readers = lost.filter(({ kind }) => kind !== 'reference');
    if (readers.length === 0 || !readers.every(({ optional }) => optional)) throw error;
    this.records[this.records.length - 1].refusal = toFailure(error).message;
    for (const each of lost) this.#absent.set(each, `the reference refused: ${toFailure(error).message}`);
  }

  #follow({ trial, stage, role, truth }: Wire): Artifact {
    const { runFolder, finished } = this.#grounds;
    if (trial && !stage && role === METRICS_ROLE)
      return { role, truth, format: 'tsv', sha256: '', paths: join(runFolder, trial, 'metrics.tsv') };
    const records = trial ? finished.get(trial)?.stages : this.records;
    const artifact = records
      ?.find(({ name }) => name === stage)
      ?.artifacts.find((made) => made.role === role && made.truth === truth);
    if (!artifact) throw new InputError(`it reads "${role}", which ${stage} does not make from these inputs`);
    return { ...artifact, paths: mapPaths(artifact.paths, (path) => resolve(runFolder, path)) };
  }
}

/** The workflow under test always runs, and so do its scorers. */
function isCacheable({ kind }: Stage): boolean {
  return kind !== 'workflow' && kind !== 'scorer';
}

function revealedTo({ kind, wires }: Stage): string[] | undefined {
  const roles = Object.values(wires)
    .flat()
    .filter((wire) => wire.truth)
    .map((wire) => wire.role);
  return (kind === 'workflow' || kind === 'reference') && roles.length > 0 ? [...new Set(roles)] : undefined;
}
