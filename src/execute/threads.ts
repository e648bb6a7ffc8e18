import { setImmediate as nextTurn } from 'node:timers/promises';
import { type MessagePort, Worker } from 'node:worker_threads';
import { type Failure, fromFailure, toFailure } from '../core/errors.js';
import type { Executor, Task } from '../core/task.js';
import { runTask, type TaskSource } from './inline.js';

type Outcome = { output: unknown } | { failure: Failure };

interface Helper {
  worker: Worker;
  ready: boolean;
  /** One callback for each task that was sent and is not yet answered, oldest first. */
  pending: ((outcome: Outcome) => void)[];
}

/** A worker holds a task in reserve, because the calling thread cannot hand out more while it computes. */
const TASKS_PER_WORKER = 2;

async function attempt(sources: readonly TaskSource[], task: Task): Promise<Outcome> {
  try {
    return { output: await runTask(sources, task) };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}

/** The worker's side of `ThreadExecutor`. */
export async function serveTasks(sources: readonly TaskSource[], port: MessagePort): Promise<void> {
  let previous = Promise.resolve();
  port.on('message', (task: Task) => {
    previous = previous.then(async () => port.postMessage(await attempt(sources, task)));
  });
  port.postMessage('ready');
}

/**
 * Runs tasks on the calling thread and on `threads - 1` workers. The calling thread starts at once and workers join
 * as they come up, so a short job never waits for one. A pool library would leave the calling thread idle.
 */
export class ThreadExecutor implements Executor {
  readonly #sources: readonly TaskSource[];
  readonly #workerFile: string;
  readonly #threads: number;
  readonly #signal: AbortSignal | undefined;
  readonly #helpers = new Set<Helper>();

  constructor(sources: readonly TaskSource[], workerFile: string, threads: number, signal?: AbortSignal) {
    this.#sources = sources;
    this.#workerFile = workerFile;
    this.#threads = threads;
    this.#signal = signal;
  }

  async *map<Output>(tasks: Iterable<Task<Output>>): AsyncIterable<Output> {
    const queue = [...tasks];
    while (this.#helpers.size < Math.min(this.#threads, queue.length) - 1) this.#startHelper();
    const outcomes: (Promise<Outcome> | undefined)[] = [];
    const finished = new Set<number>();
    const track = (outcome: Promise<Outcome>): Promise<Outcome> => {
      const index = outcomes.push(outcome) - 1;
      return outcome.finally(() => finished.add(index));
    };
    try {
      for (let index = 0; index < queue.length; index++) {
        while (!finished.has(index) && outcomes.length < queue.length) {
          await nextTurn();
          this.#signal?.throwIfAborted();
          const own = track(Promise.resolve(queue[outcomes.length]).then((task) => attempt(this.#sources, task)));
          for (let depth = 1; depth <= TASKS_PER_WORKER; depth++) {
            for (const helper of this.#helpers) {
              if (!helper.ready || helper.pending.length >= depth || outcomes.length === queue.length) continue;
              helper.worker.postMessage(queue[outcomes.length]);
              void track(new Promise((resolve) => helper.pending.push(resolve)));
            }
          }
          await own;
        }
        const outcome = (await outcomes[index]) as Outcome;
        outcomes[index] = undefined;
        this.#signal?.throwIfAborted();
        if ('failure' in outcome) throw fromFailure(outcome.failure);
        yield outcome.output as Output;
      }
    } finally {
      // No task may still be writing when the caller goes on to clean up.
      await Promise.all(outcomes);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#helpers].map(({ worker }) => worker.terminate()));
  }

  #startHelper(): void {
    // The host program's own flags, such as --input-type, need not suit a worker.
    const helper: Helper = { worker: new Worker(this.#workerFile, { execArgv: [] }), ready: false, pending: [] };
    const lose = (cause: unknown): void => {
      this.#helpers.delete(helper);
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
