// Starts the command line, one run at a time, and follows it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { packageFile } from '../io/files.js';
import type { Summary } from '../records/results.js';
import { verdictLine } from '../report/wording.js';
import type { LauncherState, Refusal, RunEvent } from './protocol.js';

const MOST_FINISHED_SHOWN = 12;

/** Runs truthgate with --json, and gives its document. */
export function startCli<Document>(
  args: readonly string[],
  onLine: (line: string) => void = () => {},
): { child: ChildProcess; answer: Promise<Document | Refusal> } {
  const child = spawn(process.execPath, [packageFile('dist/cli.js'), '--json', ...args], {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  createInterface(child.stderr).on('line', onLine);
  const answer = Promise.all([text(child.stdout), once(child, 'close')])
    .then(([output]) => JSON.parse(output))
    .catch(() => ({
      error: `truthgate ended without an answer (${child.signalCode ?? `exit code ${child.exitCode}`})`,
    }));
  return { child, answer };
}

export class Launcher {
  #state: Omit<LauncherState, 'running'> = { phase: 'idle', done: 0, finished: [] };
  readonly #running = new Map<string, { stage: string; sinceMs: number }>();
  #child: ChildProcess | undefined;
  #ending: Promise<void> = Promise.resolve();

  get isBusy(): boolean {
    return this.#child !== undefined;
  }

  get state(): LauncherState {
    const running = Array.from(this.#running, ([id, { stage, sinceMs }]) => ({
      id,
      stage,
      seconds: (performance.now() - sinceMs) / 1000,
    }));
    return { ...this.#state, running };
  }

  start(out: string, args: readonly string[]): void {
    this.#state = { phase: 'running', name: basename(out), done: 0, finished: [] };
    const { child, answer } = startCli<Summary>(['run', '--events', `--out=${out}`, ...args], (line) =>
      this.#hear(line),
    );
    this.#child = child;
    this.#ending = answer.then((result) => {
      const ending =
        'error' in result ? { refusal: result } : { verdict: { status: result.status, line: verdictLine(result) } };
      this.#state = { ...this.#state, phase: 'ended', ...ending };
      this.#running.clear();
      this.#child = undefined;
    });
  }

  /** As Ctrl-C would, so the run still writes its records. */
  cancel(): Promise<void> {
    if (this.#child?.kill('SIGINT')) this.#state.phase = 'stopping';
    return this.#ending;
  }

  #hear(line: string): void {
    let event: RunEvent;
    try {
      event = JSON.parse(line);
    } catch {
      return;
    }
    if (typeof event?.id !== 'string') return;
    if ('stage' in event) {
      this.#running.set(event.id, { stage: event.stage, sinceMs: performance.now() });
      return;
    }
    const { id, status, seconds, done, total } = event;
    this.#running.delete(id);
    this.#state = {
      ...this.#state,
      done,
      total,
      finished: [{ id, status, seconds }, ...this.#state.finished].slice(0, MOST_FINISHED_SHOWN),
    };
  }
}
