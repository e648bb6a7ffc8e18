import { setMaxListeners } from 'node:events';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { StageError } from '../core/errors.js';
import { type Environment, expandVariables } from '../core/variables.js';
import { createContext } from '../execute/context.js';
import type { Spawner } from '../execute/ctest.js';
import { inlineExecutor } from '../execute/inline.js';
import { formatSeconds } from '../report/wording.js';

/** Where the programs of one part of a night run, and what stops them. */
export interface Station {
  /** For logs and outputs. */
  folder: string;
  cwd: string;
  env: Environment;
  signal: AbortSignal;
}

/** Runs programs into a log of the station's. */
export function spawnerAt({ folder, cwd, env, signal }: Station, logName = 'log.txt'): Spawner {
  mkdirSync(folder, { recursive: true });
  const workplace = { inputs: {}, truth: {}, origins: {}, seed: 0, folder: cwd, log: join(folder, logName) };
  return createContext(workplace, {
    env,
    signal,
    executor: inlineExecutor([]),
    commandFile: join(folder, 'command.txt'),
  });
}

/** Gives `work` a signal that also aborts after a time, with `describe` of that time as its reason. */
export async function withLimit<Result>(
  outer: AbortSignal,
  seconds: number | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
  describe = (time: string): string => `timed out after ${time}`,
): Promise<Result> {
  if (!seconds) return work(outer);
  const limiter = new AbortController();
  const follow = (): void => limiter.abort(outer.reason);
  const timer = setTimeout(
    () => limiter.abort(new StageError('timeout', describe(formatSeconds(seconds)))),
    1000 * seconds,
  );
  setMaxListeners(0, limiter.signal);
  outer.addEventListener('abort', follow);
  if (outer.aborted) follow();
  try {
    return await work(limiter.signal);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', follow);
  }
}

export function withOut(text: string, { folder }: Station): string {
  return text.replaceAll('{out}', () => folder);
}

/** `${NAME}` and `~` are expanded, except after `-c`, where a script may have variables of its own. */
export function expandCommand(argv: readonly string[], station: Station): string[] {
  const expand = (word: string): string => expandVariables(word, station.env).replace(/^~(?=\/)/, () => homedir());
  return argv.map((word, place) => withOut(argv[place - 1] === '-c' ? word : expand(word), station));
}
