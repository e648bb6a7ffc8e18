import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { StageError } from '../../../core/errors.js';
import type { Readings } from '../../../io/readings.js';
import { parseNumber } from '../../../io/text-table.js';

export interface MetricPattern {
  pattern: string;
  take: 'only' | 'first' | 'last';
}

/** Finds metrics in a program's output, line by line. */
export async function readMetricsLog(
  log: string,
  patterns: Record<string, MetricPattern>,
  readings: Readings,
  signal: AbortSignal,
): Promise<void> {
  const searches = Object.entries(patterns).map(([name, { pattern, take }]) => ({
    name,
    take,
    expression: new RegExp(pattern, 'g'),
  }));
  const hits = new Map<string, { cell: string; where: string }>();
  let lineNumber = 0;
  for await (const line of createInterface({ input: createReadStream(log, { signal }), crlfDelay: Infinity })) {
    const where = `${log}:${++lineNumber}`;
    // On a long bar of progress dots, a pattern as plain as (\S+) takes the square of its length.
    const plain = stripVTControlCharacters(line).replace(/(\D)\1{200,}/g, (_, mark: string) => mark.repeat(200));
    for (const { name, take, expression } of searches) {
      for (const [, cell = ''] of plain.matchAll(expression)) {
        if (take === 'only' && hits.has(name)) {
          throw new StageError(
            'metrics',
            `${where}: the metric "${name}" is given twice; choose with "take: first" or "take: last"`,
          );
        }
        if (take === 'last' || !hits.has(name)) hits.set(name, { cell, where });
      }
    }
  }
  for (const { name } of searches) {
    const hit = hits.get(name);
    if (!hit)
      throw new StageError('metrics', `${log}: no line matches the pattern of "${name}", ${patterns[name].pattern}`);
    readings.add(
      name,
      parseNumber(hit.cell, () => hit.where),
      hit.where,
    );
  }
}
