import type { ExperimentResult } from '../records/results.js';
import { formatSeconds, statusWord } from '../report/wording.js';
import type { Progress } from '../run/run.js';

const REDRAW_MS = 500;
/** A log file gets a line about a long stage this often, so that it never looks hung. */
const REMINDER_MS = 30_000;
const ERASE_LINE = '\r\x1b[K';

function cacheRemarks({ stages, seeds }: ExperimentResult): string {
  const remarks = (seeds ? [] : stages).flatMap(({ name, cache }) =>
    cache ? (cache.hit ? `${name} came from the cache` : `${name} ran: ${cache.reason}`) : [],
  );
  return remarks.length > 0 ? ` ${remarks.join('; ')}` : '';
}

/** A line for each finished experiment and, on a terminal, a last line that shows what is running. */
export class ProgressDisplay {
  readonly #word: (result: ExperimentResult) => string;
  readonly #stream: NodeJS.WriteStream;
  readonly #live: boolean;
  readonly #running = new Map<string, { stage: string; detail?: string; sinceMs: number }>();
  readonly #timer: NodeJS.Timeout;

  constructor(stream: NodeJS.WriteStream, word = statusWord) {
    this.#word = word;
    this.#stream = stream;
    this.#live = stream.isTTY && process.env.TERM !== 'dumb';
    this.#timer = setInterval(() => this.#showRunning(), this.#live ? REDRAW_MS : REMINDER_MS);
  }

  show(progress: Progress): void {
    if ('stage' in progress) {
      const { id, stage, detail } = progress;
      const { stage: before, sinceMs: began, detail: detailBefore } = this.#running.get(id) ?? {};
      this.#running.set(id, { stage, detail, sinceMs: (before === stage && began) || performance.now() });
      // Details come by the thousand, and wait for the next redraw. A log gets the first at once.
      if (detail && detailBefore) return;
      if (detail && !this.#live) this.#stream.write(`${id}: ${detail}\n`);
    } else {
      const { id, result, done, total } = progress;
      this.#running.delete(id);
      const position = `[${String(done).padStart(String(total).length)}/${total}]`;
      const line = `${position} ${this.#word(result).padEnd(7)} ${id} (${formatSeconds(result.wallSeconds)})${cacheRemarks(result)}\n`;
      this.#stream.write(this.#live ? ERASE_LINE + line : line);
    }
    if (this.#live) this.#showRunning();
  }

  close(): void {
    clearInterval(this.#timer);
    if (this.#live) this.#stream.write(ERASE_LINE);
  }

  #showRunning(): void {
    if (this.#running.size === 0) return;
    const seconds = (sinceMs: number): string => formatSeconds(Math.floor((performance.now() - sinceMs) / 1000));
    const line = `running ${Array.from(this.#running, ([id, { stage, detail = stage, sinceMs }]) => `${id}: ${detail} ${seconds(sinceMs)}`).join(', ')}`;
    this.#stream.write(this.#live ? ERASE_LINE + line.slice(0, (this.#stream.columns || 80) - 1) : `${line}\n`);
  }
}
