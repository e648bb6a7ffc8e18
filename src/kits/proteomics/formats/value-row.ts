import { CellNumbers } from './cell-numbers.js';
import type { Row } from './table.js';

/** A row whose cells have types of their own, as in Parquet and Excel. `finish` must follow the last one. */
export function valueRow(
  header: readonly string[],
  valueAt: (column: number) => unknown,
  place: () => string,
): Row & { finish(): void } {
  const numbers = new CellNumbers();
  const text = (column: number): string => (column < 0 ? '' : String(valueAt(column) ?? '').trim());
  return {
    text,
    number(column) {
      const value = column < 0 ? Number.NaN : valueAt(column);
      return typeof value === 'number' && Math.abs(value) !== Infinity
        ? value
        : numbers.read(text(column), () => `${place()}, column "${header[column]}"`);
    },
    rest: (column) => [text(column)],
    place,
    finish: () => numbers.finish(),
  };
}
