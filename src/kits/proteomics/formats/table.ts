// Tables that may be too large to hold, as delimited text, Parquet or Excel. Readers see one row at a time.
import { InputError } from '../../../core/errors.js';
import { firstBytes } from '../../../io/chunks.js';

/** Valid only during its visit. The column -1 is empty. */
export interface Row {
  /** Trimmed. */
  text(column: number): string;
  /** NaN where there is no value. */
  number(column: number): number;
  /** The cells from this one on, for formats whose last column spills over. */
  rest(column: number): string[];
  place(): string;
}

export interface RowOptions {
  /** Whether the last column may go on in further cells. */
  spills?: boolean;
  /** Columns that a row may leave out at its end. */
  mayLack?: readonly number[];
}

export interface Table {
  path: string;
  header: readonly string[];
  /** The place of a column, whatever its letter case, or -1. */
  column(name: string | undefined): number;
  /** Only the listed columns may be read. Throwing ends the reading. */
  each(columns: readonly number[], visit: (row: Row) => void, options?: RowOptions): Promise<void>;
}

/** How well a line's cells fit a header that the reader knows: from 0 for not at all, to 1. */
export type HeaderFit = (has: (name: string) => boolean) => number;

/** A table's lines that could be its header, each with the way to read on from it. */
export type Candidates = Iterable<Pick<Table, 'header' | 'each'>>;

export const MOST_TITLE_LINES = 100;
const MOST_NAMES_SHOWN = 12;

async function candidatesOf(path: string): Promise<Candidates> {
  const signature = firstBytes(path, 4);
  if (signature === 'PAR1') return (await import('./parquet.js')).openParquet(path);
  if (signature === 'PK\x03\x04') return (await import('./workbook.js')).openWorkbook(path);
  if (signature === '\xd0\xcf\x11\xe0') throw new InputError(`${path}: this is an old Excel file; save it as .xlsx`);
  return (await import('./delimited.js')).openDelimited(path);
}

/** Its header is the first line that fits fully, or else the one that fits best, for the reader to complain of. */
export async function openTable(path: string, fit: HeaderFit): Promise<Table> {
  let best: { table: Table; score: number } | undefined;
  for (const candidate of await candidatesOf(path)) {
    const names = candidate.header.map((name) => name.toLowerCase());
    const column = (name: string | undefined): number => {
      if (name === undefined) return -1;
      const exact = candidate.header.indexOf(name);
      return exact >= 0 ? exact : names.indexOf(name.toLowerCase());
    };
    const table = { ...candidate, path, column };
    const score = fit((name) => column(name) >= 0);
    if (score === 1) return table;
    if (!best || score > best.score || (score === best.score && names.length > best.table.header.length))
      best = { table, score };
  }
  if (!best) throw new InputError(`${path}: it is empty`);
  return best.table;
}

export function shareOf(names: readonly string[], has: (name: string) => boolean): number {
  return names.filter(has).length / names.length;
}

export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMES_SHOWN).map((name) => JSON.stringify(name.slice(0, 120)));
  return (shown.join(', ') || 'none') + (names.length > shown.length ? ` and ${names.length - shown.length} more` : '');
}

/** The places of columns that must be there, once each. */
export function requireColumns(table: Table, names: readonly string[], what: string): number[] {
  const { path, header, column } = table;
  const missing = names.filter((name) => column(name) < 0);
  if (missing.length > 0)
    throw new InputError(
      `${path}: it lacks ${listNames(missing)}; ${what} needs the columns ${listNames(names)}, and this has ${listNames(header)}`,
    );
  const doubled = names.find((name) => header.lastIndexOf(header[column(name)]) !== column(name));
  if (doubled) throw new InputError(`${path}: two columns are called "${doubled}"; remove one`);
  return names.map(column);
}

/** A table with one known set of columns. */
export async function openSimpleTable(
  path: string,
  names: readonly string[],
  what: string,
): Promise<[Table, number[]]> {
  const table = await openTable(path, (has) => shareOf(names, has));
  return [table, requireColumns(table, names, what)];
}
