import { MIB } from '../core/span.js';
import type { Executor } from '../core/task.js';
import { packageFile } from '../io/files.js';
import { type ExecutorLimits, inlineExecutor, type TaskSource } from './inline.js';
import { ThreadExecutor } from './threads.js';

/** A thread's own heap and code take about 40 MiB. The rest is its share of what the caller keeps of the results. */
const THREAD_BYTES = 128 * MIB;

/** The one entry for worker threads and child processes. */
export function taskEntry(): string {
  return packageFile('dist/task.js');
}

/** An executor for this machine. */
export function localExecutor(sources: readonly TaskSource[], threads: number, limits: ExecutorLimits): Executor {
  return threads > 1
    ? new ThreadExecutor(sources, { workerFile: taskEntry(), threads, workerBytes: THREAD_BYTES, ...limits })
    : inlineExecutor(sources, limits);
}
