/** A unit of work that can run on any thread or machine: plain data and paths in, plain data out. */
export interface Task<Output = unknown> {
  module: string;
  name: string;
  input: unknown;
  /** The most that it allocates. An executor runs no more tasks at once than fit its budget. */
  memoryBytes: number;
  /** Never set: it carries the result's type. */
  readonly output?: Output;
}

export type TaskModule = Record<string, (input: never) => unknown>;

export interface TaskUsage {
  busySeconds: number;
  allocatedBytes: number;
}

export interface Executor {
  /** Yields each task's result in task order. The first error, in that order, is thrown. */
  map<Output>(tasks: Iterable<Task<Output>>, onUsage?: (usage: TaskUsage) => void): AsyncIterable<Output>;
  /** Says that about this much work is coming, so that threads which take time to start are ready for it. */
  foresee?(busyMs: number): void;
  close(): Promise<void>;
}

/**
 * A typed maker of the tasks of one module, which need not be loaded for it. A bulky input may be given as a function,
 * which is called when the task starts, so that a round's inputs do not all take memory at once.
 */
export function tasksOf<Module extends TaskModule>(module: string) {
  return <Name extends keyof Module & string>(
    name: Name,
    input: Parameters<Module[Name]>[0] | (() => Parameters<Module[Name]>[0]),
    memoryBytes: number,
  ): Task<Awaited<ReturnType<Module[Name]>>> => ({
    module,
    name,
    get input() {
      return input instanceof Function ? input() : input;
    },
    memoryBytes,
  });
}

/** Runs one round of tasks to its end. */
export async function runRound<Output>(executor: Executor, tasks: Iterable<Task<Output>>): Promise<Output[]> {
  const outputs: Output[] = [];
  for await (const output of executor.map(tasks)) outputs.push(output);
  return outputs;
}
