import { InvalidArgumentError } from 'commander';
import { StageError } from '../core/errors.js';
import { toJson } from '../io/files.js';

export const EXIT = { success: 0, failed: 1, usage: 2, interrupted: 130 } as const;

/** With --json, stdout is exactly one JSON document. */
export function printResult(json: boolean | undefined, document: unknown, text: () => string): void {
  process.stdout.write(json ? toJson(document) : text());
}

/** Rows with their columns lined up. */
export function formatColumns(rows: readonly string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  return rows
    .map(
      (row) =>
        `${row
          .map((cell, column) => cell.padEnd(widths[column]))
          .join('  ')
          .trimEnd()}\n`,
    )
    .join('');
}

export function wholeNumberFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least}.`);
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
