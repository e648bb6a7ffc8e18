import { appendFileSync } from 'node:fs';
import type { Context } from '../core/component.js';
import { type Span, START_UP_SPAN } from '../core/span.js';
import type { Executor, Task } from '../core/task.js';

type Extras = Pick<Span, 'allocated_bytes' | 'busy_s' | 'threads'>;

export function unixSeconds(): number {
  return (performance.timeOrigin + performance.now()) / 1000;
}

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** Writes the spans of a component that runs in this process. Without a file it writes nothing. */
export class SpanWriter {
  readonly #file: string | undefined;
  readonly #open: Extras[] = [];
  #prefix = '';

  constructor(file: string | undefined) {
    this.#file = file;
  }

  /** Everything that this process has done so far. */
  startUp(): void {
    this.#write(START_UP_SPAN, performance.timeOrigin / 1000, 0, {});
  }

  readonly span: Context['span'] = async (name, work) => {
    const end = this.#begin(name, {});
    try {
      return await work();
    } finally {
      end();
    }
  };

  /** The same executor, with a span for each round. */
  traced(executor: Executor, threads: number): Executor {
    const begin = (name: string, extras: Extras): (() => void) => this.#begin(name, extras);
    const open = this.#open;
    return {
      async *map<Output>(tasks: Iterable<Task<Output>>): AsyncIterable<Output> {
        const round = [...tasks];
        if (round.length === 0) return;
        const extras = { busy_s: 0, threads };
        const end = begin(round[0].name, extras);
        try {
          yield* executor.map(round, ({ busySeconds, allocatedBytes }) => {
            extras.busy_s += busySeconds;
            for (const span of open) span.allocated_bytes = Math.max(span.allocated_bytes ?? 0, allocatedBytes);
          });
        } finally {
          end();
        }
      },
      foresee: (busyMs) => executor.foresee?.(busyMs),
      close: () => executor.close(),
    };
  }

  #begin(name: string, extras: Extras): () => void {
    const outer = this.#prefix;
    const [startSeconds, startCpuSeconds] = [unixSeconds(), cpuSeconds()];
    this.#prefix = `${outer}${name}/`;
    this.#open.push(extras);
    return () => {
      this.#open.pop();
      this.#prefix = outer;
      this.#write(outer + name, startSeconds, startCpuSeconds, extras);
    };
  }

  #write(name: string, start_s: number, startCpuSeconds: number, extras: Extras): void {
    if (!this.#file) return;
    const peak_mib = process.resourceUsage().maxRSS / 1024;
    const span: Span = {
      name,
      start_s,
      wall_s: unixSeconds() - start_s,
      cpu_s: cpuSeconds() - startCpuSeconds,
      peak_mib,
      ...extras,
    };
    appendFileSync(this.#file, `${JSON.stringify(span)}\n`);
  }
}
