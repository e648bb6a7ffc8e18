import { InvalidArgumentError } from 'commander';
import { StageError } from '../core/errors.js';
import type { Metrics } from '../core/metric.js';
import { toJson } from '../io/files.js';

export const EXIT = { success: 0, failed: 1, usage: 2, inconclusive: 3, interrupted: 130 } as const;

export const DEFAULT_CATALOGUE = 'experiments';

export const DEFAULT_NIGHTLY = 'nightly.yaml';

export const MEMORY_OPTION = [
  '--memory <size>',
  "run no more of an engine's threads than fit this, such as 512MiB",
] as const;

/** With --json, stdout is exactly one JSON document. */
export function printResult(json: boolean | undefined, document: unknown, text: () => string): void {
  process.stdout.write(json ? toJson(document) : text());
}

export function numbersOrNull(metrics: Metrics): Record<string, number | null> {
  return Object.fromEntries(
    Object.entries(metrics).map(([name, value]) => [name, typeof value === 'number' ? value : null]),
  );
}

export function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a positive number, such as 1.05.');
}

export function wholeNumberFrom(least: number, most = Infinity): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least}${most < Infinity ? ` to ${most}` : ''}.`);
  };
}

/** Ctrl-C, a scheduler's SIGTERM and a closed terminal all stop the work in good order. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => controller.abort(new StageError('interrupted', 'interrupted')));
  }
  return controller.signal;
}
