import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Trial } from '../catalogue/plan.js';
import { InputError } from '../core/errors.js';
import { killOrphans } from '../execute/terminate.js';
import { readText } from '../io/files.js';
import { isRunning } from '../io/liveness.js';
import { readRunRecord } from '../records/read.js';
import type { ExperimentResult } from '../records/results.js';
import { firstDifference, type RunRecord } from '../records/run-record.js';

export interface Recovery {
  finished: Map<string, ExperimentResult>;
  warnings: string[];
}

/** Returns the results that an interrupted run finished, and clears the folders of the rest. */
export function recoverResults(folder: string, trials: readonly Trial[], record: RunRecord): Recovery {
  const earlier = readRunRecord(folder);
  const fitsTimes = trials.some(({ sweep }) => sweep);
  const changed = firstDifference(earlier, record, ({ host, shard, experiments }) => ({
    machine: fitsTimes && host,
    shard,
    'selection of experiments': Object.keys(experiments),
    memory: Object.values(experiments).map(({ memoryBytes }) => memoryBytes),
  }));
  if (changed)
    throw new InputError(
      `${folder}: the ${changed} has changed since this run began, so it cannot be resumed; start a new one`,
    );

  const { runningAs, host } = earlier;
  if (runningAs && host.name === record.host.name) {
    if (isRunning(runningAs))
      throw new InputError(`${folder}: process ${runningAs.pid} is still running this; wait for it, or stop it`);
    // A process that has its number now may be another run.
    if (!isRunning({ pid: runningAs.pid })) killOrphans(runningAs.pid);
  }

  const finished = new Map<string, ExperimentResult>();
  const warnings = record.sourceSha256 ? [] : ['outside git, a change to the source before resuming goes unnoticed'];
  for (const { id, needs, repeats } of trials) {
    const result = readResult(join(folder, id, 'result.json'));
    const isComplete = result && (result.known || (result.status !== 'error' && result.status !== 'skipped'));
    if (isComplete && needs.every((needed) => finished.has(needed))) {
      finished.set(id, result);
    } else if (!repeats) {
      const { error } = result ?? {};
      if (error && error.class !== 'interrupted' && error.class !== 'dependency')
        warnings.push(`${id} was run again after an error: ${error.message}`);
      rmSync(join(folder, id), { recursive: true, force: true, maxRetries: 3 });
    }
  }
  return { finished, warnings };
}

/** After a power cut a record may be empty, which only means that its trial has to run again. */
function readResult(path: string): ExperimentResult | undefined {
  try {
    const { formatVersion: _version, id: _id, ...result } = JSON.parse(readText(path));
    return result;
  } catch {
    return undefined;
  }
}
