import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, unlinkSync } from 'node:fs';
import { constants } from 'node:os';
import { resolve } from 'node:path';
import { StageError } from '../core/errors.js';
import type { Costs } from '../core/metric.js';
import type { Environment } from '../core/variables.js';
import { accountant, type Usage } from './accounting.js';
import { watchMemory } from './memory.js';
import { ProcessTree } from './process-table.js';
import { findProgram } from './programs.js';
import { newMarker, sendSignal, terminateTree } from './terminate.js';

export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Environment;
  /** Receives both output streams. Unlike a pipe, a file cannot be held open against us by a daemon. */
  log: string;
  signal: AbortSignal;
  /** Processes that share one are all ended when `signal` aborts. */
  marker?: string;
}

export interface Ending {
  costs: Costs;
  /** Which of the two figures for peak memory was the larger. */
  peakMethod?: 'kernel' | 'sampled';
  /** Absent when the program exited with 0. */
  error?: StageError;
  /** Whether members of its process group outlived it. They have been killed. */
  leftProcesses?: boolean;
}

/** A shell or a launcher passes on its child's death by one of these as the exit code 128 plus the signal. */
const FATAL_SIGNALS = ['SIGILL', 'SIGABRT', 'SIGBUS', 'SIGFPE', 'SIGKILL', 'SIGSEGV'] as const;

/** Runs a program in a process group of its own, measures it, and leaves nothing of that group behind. */
export async function supervise({ argv, cwd, env, log, signal, marker = newMarker() }: Launch): Promise<Ending> {
  signal.throwIfAborted();
  const [name, ...args] = argv;
  const program = findProgram(/[\\/]/.test(name) ? resolve(cwd, name) : name, env);
  if (!program) throw new StageError('requirement', whyNotRunnable(name, cwd));

  const meter = accountant();
  const reportFile = `${log}.usage`;
  const [file, ...fileArgs] = meter?.wrap([program, ...args], reportFile) ?? [program, ...args];

  const output = openSync(log, 'a');
  const startMs = performance.now();
  const child = spawn(file, fileArgs, {
    cwd,
    env: { ...env, PWD: cwd, [marker]: '1' },
    stdio: ['ignore', output, output],
    detached: process.platform !== 'win32',
  });
  closeSync(output);
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];

  const tree = new ProcessTree(pid);
  const stopWatching = watchMemory(tree, meter && pid);
  let termination: Promise<void> | undefined;
  const terminate = (): void => {
    termination = terminateTree(pid, tree, marker);
  };
  signal.addEventListener('abort', terminate);
  const [exitCode, exitSignal] = (await once(child, 'exit')) as [number | null, string | null];
  const wallSeconds = (performance.now() - startMs) / 1000;
  signal.removeEventListener('abort', terminate);
  const sampledKib = stopWatching();
  // A straggler could otherwise change the outputs after they have been read.
  const leftProcesses = (await (termination ?? sendSignal(-pid, 'SIGKILL'))) === true;

  const usage = meter?.parse(takeReport(reportFile), exitCode ?? 0) ?? {};
  const killer =
    exitSignal ?? usage.signal ?? FATAL_SIGNALS.find((fatal) => exitCode === 128 + constants.signals[fatal]);
  const ending = { ...toEnding(wallSeconds, usage, sampledKib), leftProcesses };
  if (termination) return { ...ending, error: signal.reason };
  if (killer) return { ...ending, error: new StageError('crash', `${name} was killed by ${killer}`) };
  if (!exitCode) return ending;
  return { ...ending, error: new StageError('exit', `${name} exited with code ${exitCode}`, { exitCode }) };
}

function whyNotRunnable(name: string, cwd: string): string {
  if (!/[\\/]/.test(name)) return `the program "${name}" is not on PATH; install it, or give its path`;
  const exists = existsSync(resolve(cwd, name));
  return exists ? `${name} is not executable; chmod +x it, or name its interpreter first` : `${name} does not exist`;
}

function takeReport(path: string): string {
  if (!existsSync(path)) return '';
  const report = readFileSync(path, 'utf8');
  unlinkSync(path);
  return report;
}

function toEnding(wallSeconds: number, { cpuSeconds, peakKib }: Usage, sampledKib: number): Ending {
  const largestKib = Math.max(peakKib ?? 0, sampledKib);
  const costs = {
    wall_s: wallSeconds,
    cpu_s: cpuSeconds ?? { unavailable: 'the system gave no CPU time for this process' },
    peak_mib: largestKib > 0 ? largestKib / 1024 : { unavailable: 'it could not be sampled; install GNU time' },
  };
  return largestKib > 0 ? { costs, peakMethod: largestKib === peakKib ? 'kernel' : 'sampled' } : { costs };
}
