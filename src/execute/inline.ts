import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Kit } from '../core/registry.js';
import type { Executor, Task } from '../core/task.js';

/** The part of a kit that an executor needs. */
export type TaskSource = Pick<Kit, 'name' | 'tasks'>;

export async function runTask<Output>(sources: readonly TaskSource[], task: Task<Output>): Promise<Output> {
  const module = await sources.find((source) => source.name === task.module)?.tasks?.();
  const run = module?.[task.name];
  if (!run) throw new Error(`there is no task "${task.name}" in "${task.module}"`);
  return (await run(task.input as never)) as Output;
}

/** Runs each task on the calling thread. */
export function inlineExecutor(sources: readonly TaskSource[], signal?: AbortSignal): Executor {
  return {
    async *map(tasks) {
      for (const task of tasks) {
        // Signals and timers are only seen between turns of the event loop.
        await nextTurn();
        signal?.throwIfAborted();
        yield await runTask(sources, task);
      }
    },
    async close() {},
  };
}
