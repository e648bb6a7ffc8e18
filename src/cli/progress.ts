import { formatSeconds, statusWord } from '../report/wording.js';
import type { Progress } from '../run/run.js';

const REDRAW_MS = 500;
/** A log file gets a line about a long stage this often, so that it never looks hung. */
const REMINDER_MS = 30_000;
const ERASE_LINE = '\r\x1b[K';

/** A line for each finished experiment and, on a terminal, a last line that shows what is running. */
export class ProgressDisplay {
  readonly #total: number;
  readonly #stream: NodeJS.WriteStream;
  readonly #live: boolean;
  readonly #running = new Map<string, { stage: string; sinceMs: number }>();
  readonly #timer: NodeJS.Timeout;
  #done = 0;

  constructor(total: number, stream: NodeJS.WriteStream) {
    this.#total = total;
    this.#stream = stream;
    this.#live = stream.isTTY && process.env.TERM !== 'dumb';
    this.#timer = setInterval(() => this.#showRunning(), this.#live ? REDRAW_MS : REMINDER_MS);
  }

  show(progress: Progress): void {
    if ('stage' in progress) {
      this.#running.set(progress.id, { stage: progress.stage, sinceMs: performance.now() });
    } else {
      const { id, result } = progress;
      this.#running.delete(id);
      const position = `[${String(++this.#done).padStart(String(this.#total).length)}/${this.#total}]`;
      const line = `${position} ${statusWord(result).padEnd(7)} ${id} (${formatSeconds(result.wallSeconds)})\n`;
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
    const line = `running ${Array.from(this.#running, ([id, { stage, sinceMs }]) => `${id}: ${stage} ${seconds(sinceMs)}`).join(', ')}`;
    this.#stream.write(this.#live ? ERASE_LINE + line.slice(0, (this.#stream.columns || 80) - 1) : `${line}\n`);
  }
}
