import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { type Plan, type Trial, withRepeats } from '../catalogue/plan.js';
import { InputError, toFailure } from '../core/errors.js';
import type { Environment } from '../core/variables.js';
import { sourceWarnings } from '../git/revision.js';
import { toJson, writeAtomically } from '../io/files.js';
import { thisProcess } from '../io/liveness.js';
import type { BaselineReport, ExperimentResult, Summary } from '../records/results.js';
import type { RunRecord, Shard } from '../records/run-record.js';
import { writeRunReport } from '../report/html.js';
import { bulkDropper } from './bulk.js';
import { describePrograms, describeRun } from './provenance.js';
import { recoverResults } from './resume.js';
import { claimRunFolder, latestRunFolder, writeResult, writeSummaries } from './run-folder.js';
import { schedule } from './scheduler.js';
import { StageCache } from './stage-cache.js';
import { type Analyser, type Batch, runTrial } from './trial.js';
import { notRun, summarise } from './verdict.js';

export type Progress =
  | { id: string; stage: string; detail?: string }
  | { id: string; result: ExperimentResult; done: number; total: number };

export interface NetworkOptions {
  /** Makes a download that is not in the cache an error. */
  offline?: boolean;
  /** Allows downloads of over 1 GiB. */
  allowDownload?: boolean;
}

export interface RunOptions extends NetworkOptions {
  /** The run folder, which must be new or empty. Default: a new one under `truthgate-runs`. */
  out?: string;
  /** The most experiments to run side by side. Default: 1. */
  jobs?: number;
  /** Fails the run if any experiment is skipped. */
  noSkips?: boolean;
  /** Finishes the interrupted run in `out`, if there is one. Without `out`, the newest under `truthgate-runs`. */
  resume?: boolean;
  /** False runs datasets and references afresh, and keeps nothing of them. */
  cache?: boolean;
  /** Makes built-in stages write CPU profiles. */
  cpuProfile?: boolean;
  /** Stops the run, which still returns a true summary. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** What the layers above add to a plain run. */
export interface Extras {
  analyse?: Analyser;
  shard?: Shard;
  /** Compares the finished experiments with a baseline. */
  review?(experiments: Summary['experiments'], record: RunRecord): BaselineReport;
  /** Deletes each trial's outputs once nothing needs them, and caches none. */
  dropsBulk?: boolean;
  /** Leaves out figures and the report, where the trials' own verdict is not the one that counts. */
  isEvidence?: boolean;
}

export interface Run {
  folder: string;
  summary: Summary;
}

/** How stale the summary of a killed run can be. Rewriting it after every trial would cost the square of their number. */
const CHECKPOINT_MS = 5000;

/** The settings go by variable, so that they reach child processes too. */
export function runEnvironment({ offline, allowDownload }: NetworkOptions): Environment {
  return {
    ...process.env,
    ...(offline && { TRUTHGATE_OFFLINE: '1' }),
    ...(allowDownload && { TRUTHGATE_ALLOW_DOWNLOAD: '1' }),
  };
}

/** A result that cannot be written becomes an error, and the batch goes on. */
function stored(runFolder: string, id: string, result: ExperimentResult): ExperimentResult {
  try {
    writeResult(runFolder, id, result);
    return result;
  } catch (error) {
    const message = `its result could not be written: ${toFailure(error).message}`;
    return {
      ...result,
      status: 'error',
      known: undefined,
      error: result.error ?? { stage: 'gates', class: 'output', message },
    };
  }
}

function folderToResume({ resume, out }: RunOptions): string | undefined {
  if (!resume) return undefined;
  const folder = out ?? latestRunFolder();
  if (!folder) throw new InputError('there is no run in truthgate-runs to resume; name its folder with --out');
  return existsSync(join(folder, 'run.json')) ? resolve(folder) : undefined;
}

/** Runs the trials of a plan into a run folder. */
export async function runPlan(plan: Plan, options: RunOptions, extras: Extras = {}): Promise<Run> {
  const { jobs = 1, noSkips = false, signal = new AbortController().signal, onProgress } = options;
  const { analyse, shard, review, dropsBulk, isEvidence } = extras;
  if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`jobs must be a whole number from 1, not ${jobs}`);

  const startMs = performance.now();
  const env = runEnvironment(options);
  const caching = options.cache === false ? undefined : { cache: new StageCache(env, plan.folder), stores: !dropsBulk };
  const trials = withRepeats(plan.trials);
  // Before the run folder exists, which would make the checkout dirty.
  const record = describeRun(plan, { jobs, noSkips, seed: plan.request.seed }, shard);
  const resumed = folderToResume(options);
  const folder = resumed ?? claimRunFolder(options.out, record);
  const { finished, warnings } = resumed
    ? recoverResults(folder, trials, record)
    : { finished: new Map<string, ExperimentResult>(), warnings: [] };
  let done = 0;
  const announce = (id: string, result: ExperimentResult): void =>
    onProgress?.({ id, result, done: ++done, total: trials.length });
  for (const [id, result] of finished) announce(id, result);

  const save = (hasEnded: boolean): Summary => {
    const interrupted = !hasEnded || signal.aborted;
    const experiments = Object.fromEntries(
      plan.trials.map(({ id, seed }) => [
        id,
        finished.get(id) ?? notRun(seed, 'the run had not finished this experiment'),
      ]),
    );
    const summary = summarise(experiments, {
      interrupted,
      noSkips,
      warnings,
      startedAt: record.startedAt,
      wallSeconds: (performance.now() - startMs) / 1000,
      baseline: interrupted ? undefined : review?.(experiments, record),
    });
    const runningAs = hasEnded ? undefined : thisProcess();
    writeAtomically(
      join(folder, 'run.json'),
      toJson({ ...record, runningAs, programs: describePrograms(experiments) }),
    );
    writeSummaries(folder, summary);
    return summary;
  };

  // Until the last save the folder says "interrupted", which is what it must say if this process is killed.
  save(false);
  let savedCount = 0;
  const checkpoints = setInterval(() => {
    try {
      if (finished.size > savedCount) save(false);
      savedCount = finished.size;
    } catch {
      // Throwing here would abandon running programs. The last save reports a fault that lasts.
    }
  }, CHECKPOINT_MS);
  setMaxListeners(0, signal);
  const { cpuProfile } = options;
  const batch: Batch = {
    runFolder: folder,
    env,
    signal,
    finished,
    analyse,
    caching,
    cpuProfile,
    wantsFigures: !isEvidence,
    onStage: (id, stage, detail) => onProgress?.({ id, stage, detail }),
  };
  const dropBulk = dropsBulk ? bulkDropper(folder, trials) : undefined;
  try {
    await schedule(trials, { jobs, cores: availableParallelism() }, signal, async (trial) => {
      if (finished.has(trial.id)) return;
      const result = stored(folder, trial.id, {
        ...(await runOrPool(trial, batch, finished)),
        declaredAt: trial.declaredAt,
      });
      finished.set(trial.id, result);
      if (!trial.repeats)
        for (const stage of result.stages)
          warnings.push(...(stage.warnings ?? []).map((text) => `${trial.id}: ${text}`));
      dropBulk?.(trial);
      announce(trial.id, result);
    });
  } finally {
    clearInterval(checkpoints);
    caching?.cache.settle();
  }
  if (trials.length === 0) warnings.push('there are more shards than experiments, and this one got none');
  warnings.push(...sourceWarnings(plan.folder, record));
  const summary = save(true);
  if (!isEvidence) writeRunReport(folder, summary, record);
  return { folder, summary };
}

async function runOrPool(
  trial: Trial,
  batch: Batch,
  finished: ReadonlyMap<string, ExperimentResult>,
): Promise<ExperimentResult> {
  if (!trial.repeats) return runTrial(trial, batch);
  return (await import('./seeds.js')).poolSeeds(
    trial,
    trial.repeats.flatMap(({ id }) => finished.get(id) ?? []),
  );
}
