import { StageError } from './errors.js';
import type { Check } from './gate.js';
import type { Metrics } from './metric.js';

/** `known` is a failure that was expected. `not run` was meant to run, and so is no pass. */
export type EntryStatus = 'passed' | 'failed' | 'known' | 'skipped' | 'not run';

/** One test or experiment, whichever runner it comes from. */
export interface Entry {
  name: string;
  /** Of a JUnit case, without its class. */
  caseName?: string;
  status: EntryStatus;
  seconds?: number;
  /** Why it did not pass. */
  message?: string;
  /** It passed only on a retry. */
  isFlaky?: boolean;
  /** It only prepares or tidies for others. */
  isFixture?: boolean;
  /** What it printed. */
  output?: string;
  metrics?: Metrics;
  checks?: Check[];
}

export interface Tally {
  passed: number;
  /** With errors, and with those that could not run. */
  failed: number;
  skipped: number;
}

export function isFault({ status }: Pick<Entry, 'status'>): boolean {
  return status === 'failed' || status === 'not run';
}

export function tallyEntries(entries: readonly Entry[]): Tally {
  const [passed, failed] = [entries.filter(({ status }) => status === 'passed').length, entries.filter(isFault).length];
  return { passed, failed, skipped: entries.length - passed - failed };
}

export function nothingRan(entries: readonly Entry[]): boolean {
  return entries.every(({ status, isFixture }) => status === 'skipped' || (isFixture && status === 'passed'));
}

/** A test runner that exits with an error only because tests failed has nothing to add to them. */
export function unexplained(error: unknown, entries: readonly Entry[]): unknown {
  return error instanceof StageError && error.errorClass === 'exit' && entries.some(({ status }) => status === 'failed')
    ? undefined
    : error;
}
