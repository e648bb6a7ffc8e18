import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { type ErrorClass, StageError } from '../core/errors.js';
import type { Measurement } from '../core/metric.js';
import type { Environment } from '../core/variables.js';
import { type Ending, type Launch, supervise } from '../execute/supervisor.js';
import { logTail } from '../io/log.js';

/** Where timed programs run, and what stops them. */
export interface Bench {
  /** For logs and builds. It exists. */
  folder: string;
  env: Environment;
  signal: AbortSignal;
}

export interface LaunchCost {
  seconds: number;
  peakMib: Measurement;
}

const CALIBRATION_RUNS = 15;

export function inShell(command: string): string[] {
  return ['/bin/sh', '-c', command];
}

/**
 * What it costs to start an empty shell the way timed programs are started. hyperfine subtracts the same, and any
 * other small program starts as fast.
 */
export async function calibrateLaunch({ folder, env, signal }: Bench): Promise<LaunchCost> {
  const log = join(folder, 'launch.log');
  const seconds: number[] = [];
  let peakMib: Measurement = 0;
  for (let run = 0; run < CALIBRATION_RUNS; run++) {
    const { costs, error } = await supervise({ argv: inShell(''), cwd: folder, env, log, signal });
    if (error) throw error;
    seconds.push(costs.wall_s);
    peakMib = costs.peak_mib;
  }
  rmSync(log);
  return { seconds: median(seconds), peakMib };
}

/** Runs a program to its end, and puts the end of its log into the error if it fails. */
export async function runOrExplain(launch: Launch): Promise<Ending> {
  rmSync(launch.log, { force: true });
  const ending = await supervise(launch);
  if (ending.error) throw withLastWords(ending.error.errorClass, ending.error.message, logTail(launch.log));
  return ending;
}

export function withLastWords(errorClass: ErrorClass, message: string, tail = ''): StageError {
  const lastLine = tail.split('\n').at(-1);
  return new StageError(errorClass, lastLine ? `${message}: ${lastLine}` : message);
}
