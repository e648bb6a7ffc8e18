import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { type Plan, SETUP_STAGE, type Trial } from '../catalogue/plan.js';
import { InputError, toFailure } from '../core/errors.js';
import { sourceWarnings } from '../git/revision.js';
import { toJson, writeAtomically } from '../io/files.js';
import { type ExperimentResult, FORMAT_VERSION, type Summary } from '../records/results.js';
import { describePrograms, describeRun } from './provenance.js';
import { recoverResults } from './resume.js';
import { claimRunFolder, writeResult, writeSummaries } from './run-folder.js';
import { schedule } from './scheduler.js';
import { type Analyser, type Batch, TrialRun } from './trial.js';
import { judgeRun } from './verdict.js';

export type Progress = { id: string; stage: string } | { id: string; result: ExperimentResult };

export interface RunOptions {
  /** The run folder, which must be new or empty. Default: a new one under `truthgate-runs`. */
  out?: string;
  /** The most experiments to run side by side. Default: 1. */
  jobs?: number;
  /** Fails the run if any experiment is skipped. */
  noSkips?: boolean;
  /** Finishes the interrupted run in `out`, if there is one. */
  resume?: boolean;
  /** Makes built-in stages write CPU profiles. */
  cpuProfile?: boolean;
  /** Stops the run, which still returns a true summary. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

export interface Run {
  folder: string;
  summary: Summary;
}

/** How stale the summary of a killed run can be. Rewriting it after every trial would cost the square of their number. */
const CHECKPOINT_MS = 5000;

function unfinished({ seed }: Trial): ExperimentResult {
  const error = {
    stage: SETUP_STAGE,
    class: 'interrupted',
    message: 'the run had not finished this experiment',
  } as const;
  return { status: 'error', error, seed, wallSeconds: 0, metrics: {}, gates: [], stages: [] };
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

/** Runs the trials of a plan into a run folder. */
export async function runPlan(plan: Plan, options: RunOptions, analyse?: Analyser): Promise<Run> {
  const { jobs = 1, noSkips = false, signal = new AbortController().signal, onProgress } = options;
  if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`jobs must be a whole number from 1, not ${jobs}`);

  const startMs = performance.now();
  // Before the run folder exists, which would make the checkout dirty.
  const provenance = describeRun(plan, { jobs, noSkips });
  const { startedAt } = provenance;
  const resumed =
    options.resume && options.out && existsSync(join(options.out, 'run.json')) ? resolve(options.out) : undefined;
  const folder = resumed ?? claimRunFolder(options.out, startedAt);
  const finished = resumed ? recoverResults(folder, plan, provenance) : new Map<string, ExperimentResult>();
  for (const [id, result] of finished) onProgress?.({ id, result });

  const save = (ending?: { warnings: string[] }): Summary => {
    const interrupted = !ending || signal.aborted;
    const warnings = ending?.warnings ?? [];
    const experiments = Object.fromEntries(
      plan.trials.map((trial) => [trial.id, finished.get(trial.id) ?? unfinished(trial)]),
    );
    const verdict = judgeRun(Object.values(experiments), { interrupted, noSkips });
    const wallSeconds = (performance.now() - startMs) / 1000;
    const summary = {
      formatVersion: FORMAT_VERSION,
      ...verdict,
      interrupted,
      warnings,
      startedAt,
      wallSeconds,
      experiments,
    };
    writeSummaries(folder, summary);
    writeAtomically(
      join(folder, 'run.json'),
      toJson({ ...provenance, runningAs: ending ? undefined : process.pid, programs: describePrograms(finished) }),
    );
    return summary;
  };

  // Until the last save the folder says "interrupted", which is what it must say if this process is killed.
  save();
  let savedCount = 0;
  const checkpoints = setInterval(() => {
    try {
      if (finished.size > savedCount) save();
      savedCount = finished.size;
    } catch {
      // Throwing here would abandon running programs. The last save reports a fault that lasts.
    }
  }, CHECKPOINT_MS);
  setMaxListeners(0, signal);
  const batch: Batch = {
    runFolder: folder,
    env: { ...process.env },
    signal,
    finished,
    analyse,
    cpuProfile: options.cpuProfile,
    onStage: (id, stage) => onProgress?.({ id, stage }),
  };
  try {
    await schedule(plan.trials, { jobs, cores: availableParallelism() }, signal, async (trial) => {
      if (finished.has(trial.id)) return;
      const result = stored(folder, trial.id, await new TrialRun(trial, batch).run());
      finished.set(trial.id, result);
      onProgress?.({ id: trial.id, result });
    });
  } finally {
    clearInterval(checkpoints);
  }
  const unchecked =
    resumed && !provenance.sourceSha256 ? ['outside git, a change to the source before resuming goes unnoticed'] : [];
  return { folder, summary: save({ warnings: [...unchecked, ...sourceWarnings(plan.folder, provenance)] }) };
}
