import { readFileSync } from 'node:fs';

/** A process, told apart by its start from a later one with the same number. Only Linux gives the start. */
export interface Owner {
  pid: number;
  startTicks?: number;
}

/** The fields of `/proc/PID/stat` from the state on. */
function statusOf(pid: number): string[] | undefined {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return text.slice(text.lastIndexOf(')') + 2).split(' ');
  } catch {
    return undefined;
  }
}

const START_FIELD = 19;

export function thisProcess(): Owner {
  return { pid: process.pid, startTicks: Number(statusOf(process.pid)?.[START_FIELD]) || undefined };
}

/** One that has ended and only waits to be reaped is not running. */
export function isRunning({ pid, startTicks }: Owner): boolean {
  const status = statusOf(pid);
  if (status) return status[0] !== 'Z' && (startTicks === undefined || Number(status[START_FIELD]) === startTicks);
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
