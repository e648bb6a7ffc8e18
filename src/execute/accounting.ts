import { spawnSync } from 'node:child_process';
import { constants } from 'node:os';
import { findProgram } from './programs.js';

/** What the kernel says about a program that has ended. */
export interface Usage {
  cpuSeconds?: number;
  peakKib?: number;
  /** The signal that ended it. The wrapper itself then exits with an ordinary code. */
  signal?: string;
}

/**
 * Node cannot ask the kernel what a child used, and a child of Node starts out with Node's own peak memory.
 * So programs run under a small wrapper that waits for them and writes a report.
 */
export interface Accountant {
  wrap(argv: readonly string[], reportFile: string): string[];
  parse(report: string, exitCode: number): Usage;
}

function signalName(number: number): string | undefined {
  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
}

export function gnuTime(program: string): Accountant {
  return {
    wrap: (argv, reportFile) => [program, '-o', reportFile, '-f', 'usage %U %S %M %x', ...argv],
    parse(report, exitCode) {
      const fields = /^usage (\S+) (\S+) (\d+) (\d+)$/m.exec(report)?.slice(1).map(Number);
      if (!fields) return {};
      const [userSeconds, systemSeconds, peakKib, ownExitCode] = fields;
      const signal = ownExitCode === exitCode ? undefined : signalName(exitCode & 127);
      return { cpuSeconds: userSeconds + systemSeconds, peakKib, signal };
    },
  };
}

/** Any POSIX shell gives CPU time, though not memory. It reports death by a signal as 128 plus the signal. */
export const shellTimes: Accountant = {
  wrap: (argv, reportFile) => ['/bin/sh', '-c', '"$@"; code=$?; command times >"$0"; exit $code', reportFile, ...argv],
  parse(report, exitCode) {
    const times = Array.from(report.matchAll(/(\d+)m([\d.,]+)s/g), ([, minutes, seconds]) => {
      return 60 * Number(minutes) + Number(seconds.replace(',', '.'));
    });
    // The shell's own user and system time come first.
    return { cpuSeconds: times.length === 4 ? times[2] + times[3] : undefined, signal: signalName(exitCode - 128) };
  },
};

let chosen: Accountant | undefined;

/** The best wrapper this machine has. Windows has none. */
export function accountant(): Accountant | undefined {
  if (chosen || process.platform === 'win32') return chosen;
  const program = findProgram(process.platform === 'linux' ? 'time' : 'gtime', process.env);
  const isGnu = program && spawnSync(program, ['--version'], { encoding: 'utf8' }).output?.join('').includes('GNU');
  chosen = isGnu ? gnuTime(program) : shellTimes;
  return chosen;
}
