import { setImmediate as nextTurn } from 'node:timers/promises';
import { type MessagePort, Worker } from 'node:worker_threads';
import { type Failure, fromFailure, toFailure } from '../core/errors.js';
import type { Executor, Task, TaskUsage } from '../core/task.js';
import { type Completion, type ExecutorLimits, runTask, type TaskSource, tasksThatFit } from './inline.js';

type Outcome = Completion | { failure: Failure };

interface Helper {
  worker: Worker;
  ready: boolean;
  /** One callback for each task that was sent and is not yet answered, oldest first. */
  pending: ((outcome: Outcome) => void)[];
}

/**
 * A worker holds tasks in reserve, because the calling thread cannot hand out more while it computes. It holds fewer
 * towards the end of a round, so that the threads finish together.
 */
const TASKS_PER_WORKER = { least: 2, most: 8 };

/** Tasks keep little, so the default of 48 would only take memory. */
const YOUNG_HEAP_MIB = 12;

async function attempt(sources: readonly TaskSource[], task: Task): Promise<Outcome> {
  try {
    return await runTask(sources, task);
  } catch (error) {
    return { failure: toFailure(error) };
  }
}

/** The worker's side of `ThreadExecutor`. */
export function serveTasks(sources: readonly TaskSource[], port: MessagePort): void {
  let previous = Promise.resolve();
  port.on('message', (task: Task) => {
    previous = previous.then(async () => port.postMessage(await attempt(sources, task)));
  });
  port.postMessage('ready');
}

export interface ThreadOptions extends ExecutorLimits {
  workerFile: string;
  threads: number;
  /** What each thread costs of the memory budget, besides its task. */
  workerBytes?: number;

  /** Workers start once about this much work is in sight. */
  worthwhileMs?: number;
}

/** A worker needs about this long to start and to compile the code it runs, and slows its neighbours meanwhile. */
const WORTHWHILE_MS = 250;

/**
 * Runs tasks on the calling thread and on `threads - 1` workers. The calling thread starts at once and workers join
 * as they come up, so a short job never waits for one. A pool library would leave the calling thread idle.
 */
export class ThreadExecutor implements Executor {
  readonly #sources: readonly TaskSource[];
  readonly #options: ThreadOptions;
  readonly #helpers = new Set<Helper>();
  #workedMs = 0;
  #announcedMs = 0;
  /** A worker that cannot start means a broken installation, which running slowly would hide. */
  #startFailure: unknown;

  constructor(sources: readonly TaskSource[], options: ThreadOptions) {
    this.#sources = sources;
    this.#options = options;
  }

  async *map<Output>(tasks: Iterable<Task<Output>>, onUsage?: (usage: TaskUsage) => void): AsyncIterable<Output> {
    const queue = [...tasks];
    const { threads, memoryBytes, workerBytes } = this.#options;
    const workers = Math.min(threads, tasksThatFit(queue, memoryBytes, workerBytes)) - 1;
    const outcomes: (Promise<Outcome> | undefined)[] = [];
    const finished = new Set<number>();
    const startNext = (start: (task: Task) => Promise<Outcome>): Promise<Outcome> => {
      const index = outcomes.length;
      const outcome = start(queue[index]).finally(() => finished.add(index));
      outcomes.push(outcome);
      return outcome;
    };
    let quickestMs = Infinity;
    let ownTasks = 0;
    try {
      for (let index = 0; index < queue.length; index++) {
        while (!finished.has(index) && outcomes.length < queue.length) {
          await nextTurn();
          this.#throwIfStopped();
          const left = queue.length - outcomes.length - 1;
          // The first task of a round also pays for compiling, so it says little about the rest.
          this.#recruit(Math.min(workers, left), ownTasks > 1 ? left * quickestMs : 0);
          this.#handOut(left, workers, startNext);
          const startMs = performance.now();
          await startNext((task) => attempt(this.#sources, task));
          const tookMs = performance.now() - startMs;
          this.#workedMs += tookMs;
          quickestMs = Math.min(quickestMs, tookMs);
          ownTasks++;
        }
        const outcome = (await outcomes[index]) as Outcome;
        outcomes[index] = undefined;
        this.#throwIfStopped();
        if ('failure' in outcome) throw fromFailure(outcome.failure);
        onUsage?.(outcome.usage);
        yield outcome.output as Output;
      }
    } finally {
      // No task may still be writing when the caller goes on to clean up.
      await Promise.all(outcomes);
    }
  }

  foresee(busyMs: number): void {
    this.#announcedMs = busyMs;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#helpers].map(({ worker }) => worker.terminate()));
  }

  #throwIfStopped(): void {
    this.#options.signal?.throwIfAborted();
    if (this.#startFailure) throw this.#startFailure;
  }

  #recruit(workers: number, foreseenMs: number): void {
    const { worthwhileMs = WORTHWHILE_MS } = this.#options;
    // Work already done only hints at more to come, so it counts for less.
    if (Math.max(this.#announcedMs, this.#workedMs / 4 + foreseenMs) < worthwhileMs) return;
    while (this.#helpers.size < workers) this.#startHelper();
  }

  /** Gives every worker one task before any gets a second. */
  #handOut(most: number, workers: number, startNext: (start: (task: Task) => Promise<Outcome>) => unknown): void {
    let left = most;
    const deepest = Math.min(TASKS_PER_WORKER.most, Math.max(TASKS_PER_WORKER.least, left / (4 * (workers + 1))));
    for (let depth = 1; depth <= deepest; depth++) {
      for (const { worker, ready, pending } of [...this.#helpers].slice(0, workers)) {
        if (!ready || pending.length >= depth || left-- <= 0) continue;
        startNext((task) => {
          worker.postMessage(task);
          return new Promise((resolve) => pending.push(resolve));
        });
      }
    }
  }

  #startHelper(): void {
    // The host program's own flags, such as --input-type, need not suit a worker.
    const execArgv = process.execArgv.filter((flag) => /^--cpu-prof($|.*=)/.test(flag));
    const helper: Helper = {
      worker: new Worker(this.#options.workerFile, {
        execArgv,
        resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MIB },
      }),
      ready: false,
      pending: [],
    };
    const lose = (cause: unknown): void => {
      this.#helpers.delete(helper);
      if (!helper.ready) this.#startFailure ??= cause;
      for (const resolve of helper.pending.splice(0)) resolve({ failure: toFailure(cause) });
    };
    helper.worker.on('message', (message: Outcome | 'ready') => {
      if (message === 'ready') helper.ready = true;
      else helper.pending.shift()?.(message);
    });
    helper.worker.on('error', lose);
    helper.worker.on('exit', (code) => lose(new Error(`a worker thread ended with code ${code} during a task`)));
    this.#helpers.add(helper);
  }
}
