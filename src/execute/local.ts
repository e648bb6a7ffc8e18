import type { Executor } from '../core/task.js';
import { packageFile } from '../io/files.js';
import { inlineExecutor, type TaskSource } from './inline.js';
import { ThreadExecutor } from './threads.js';

/** The one entry for worker threads and child processes. */
export function taskEntry(): string {
  return packageFile('dist/task.js');
}

/** An executor for this machine.  */
export function localExecutor(sources: readonly TaskSource[], threads: number, signal?: AbortSignal): Executor {
  return threads > 1
    ? new ThreadExecutor(sources, { workerFile: taskEntry(), threads, signal })
    : inlineExecutor(sources, signal);
}
