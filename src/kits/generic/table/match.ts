import { InputError } from '../../../core/errors.js';
import { plainNumber } from '../../../io/text-table.js';
import type { Row } from './read.js';

/** Each true row that was found, with the first result that has its key. */
export function matchRows(truth: readonly Row[], found: readonly Row[], truthPath: string): [truth: Row, found: Row][] {
  const spellers = (truth[0]?.key ?? []).map((_, column) => spellerFor(truth.map(({ key }) => key[column])));
  const keyOf = ({ key }: Row): string => spellers.map((spell, column) => spell(key[column])).join('\0');
  const waiting = new Map<string, Row>();
  for (const row of truth) {
    const earlier = waiting.get(keyOf(row));
    if (earlier)
      throw new InputError(
        `${truthPath}:${row.line}: the key "${row.key.join(', ')}" is on line ${earlier.line} too; add a column to "key"`,
      );
    waiting.set(keyOf(row), row);
  }
  return found.flatMap((row): [Row, Row][] => {
    const partner = waiting.get(keyOf(row));
    waiting.delete(keyOf(row));
    return partner ? [[partner, row]] : [];
  });
}

/** Keys that are all numbers match by value, so 1.0 is 1, unless that would make two different true keys the same. */
function spellerFor(trueKeys: readonly string[]): (key: string) => string {
  const toNumber = (key: string): number => plainNumber(key.replace(',', '.')) ?? Number.NaN;
  const isExact = (key: string): boolean => Math.abs(toNumber(key)) <= Number.MAX_SAFE_INTEGER;
  const distinct = [...new Set(trueKeys)];
  const byValue = distinct.every(isExact) && new Set(distinct.map(toNumber)).size === distinct.length;
  return byValue ? (key) => String(toNumber(key)) : String;
}
