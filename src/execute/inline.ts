import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError } from '../core/errors.js';
import type { Kit } from '../core/registry.js';
import { MIB } from '../core/span.js';
import type { Executor, Task, TaskUsage } from '../core/task.js';
import { highWater } from '../numerics/high-water.js';

/** The part of a kit that an executor needs. */
export type TaskSource = Pick<Kit, 'name' | 'tasks'>;

export interface Completion<Output = unknown> {
  output: Output;
  usage: TaskUsage;
}

export async function runTask<Output>(sources: readonly TaskSource[], task: Task<Output>): Promise<Completion<Output>> {
  const module = await sources.find((source) => source.name === task.module)?.tasks?.();
  const run = module?.[task.name];
  if (!run) throw new Error(`there is no task "${task.name}" in "${task.module}"`);
  highWater.bytes = 0;
  const startMs = performance.now();
  const output = (await run(task.input as never)) as Output;
  return { output, usage: { busySeconds: (performance.now() - startMs) / 1000, allocatedBytes: highWater.bytes } };
}

export interface ExecutorLimits {
  signal?: AbortSignal;
  /** No more threads work at once than fit this. */
  memoryBytes?: number;
}

/** How many of a round's tasks fit the budget at once, when each thread also costs `threadBytes`. One needs only its own. */
export function tasksThatFit(round: readonly Task[], memoryBytes = Infinity, threadBytes = 0): number {
  const largestBytes = round.reduce((most, task) => Math.max(most, task.memoryBytes), 1);
  if (largestBytes <= memoryBytes) return Math.max(1, Math.floor(memoryBytes / (largestBytes + threadBytes)));
  throw new InputError(
    `one ${round[0].name} task needs ${Math.ceil(largestBytes / MIB)} MiB; allow at least that much memory`,
  );
}

/** Runs each task on the calling thread. */
export function inlineExecutor(sources: readonly TaskSource[], { signal, memoryBytes }: ExecutorLimits = {}): Executor {
  return {
    async *map(tasks, onUsage) {
      const round = [...tasks];
      tasksThatFit(round, memoryBytes);
      for (const task of round) {
        // Signals and timers are only seen between turns of the event loop.
        await nextTurn();
        signal?.throwIfAborted();
        const { output, usage } = await runTask(sources, task);
        onUsage?.(usage);
        yield output;
      }
    },
    async close() {},
  };
}
