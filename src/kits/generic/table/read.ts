import { InputError } from '../../../core/errors.js';
import { suggest } from '../../../core/suggest.js';
import { readText } from '../../../io/files.js';
import { parseNumber, parseTextTable, requireWidth } from '../../../io/text-table.js';
import type { TableParameters } from './declaration.js';

export interface Row {
  line: number;
  key: string[];
  /** NaN where there is none. */
  values: number[];
}

function fold(name: string): string {
  return name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ')
    .trim();
}

/** The asked columns of a text table. A name matches exactly, or else whatever its letter case and spacing. */
export function readRows(path: string, { key, values }: TableParameters): Row[] {
  // macOS spells accents with combining marks.
  const text = readText(path).normalize();
  const wanted = [...key, ...values];
  const lacking = (cells: string[]): string[] => wanted.filter((name) => !cells.map(fold).includes(fold(name)));
  const { header, headerLine, rows, comments, decimalCommas } = parseTextTable(
    text,
    (cells) => lacking(cells).length === 0,
  );
  if (!header) {
    const nearest =
      rows
        .slice(0, 20)
        .map(({ cells }) => cells)
        .sort((a, b) => lacking(a).length - lacking(b).length)[0] ?? [];
    const [name = wanted[0]] = lacking(nearest);
    throw new InputError(`${path}: no header line names the column "${name}"${suggest(name, nearest)}`);
  }
  const doubtful = comments().find(({ cells }) => /^#[^\s#]/.test(cells[0]) && cells.length === header.length);
  if (doubtful)
    throw new InputError(
      `${path}:${doubtful.line}: this could be a row or a comment; put its first cell in quotes, or a space after the #`,
    );
  const columnOf = (name: string): number => {
    const matching = (spell: (cell: string) => string): number[] =>
      header.flatMap((cell, column) => (spell(cell) === spell(name) ? column : []));
    const columns = header.includes(name) ? matching(String) : matching(fold);
    if (columns.length > 1) throw new InputError(`${path}:${headerLine}: two columns stand for "${name}"; rename one`);
    return columns[0];
  };
  const [keyColumns, valueColumns] = [key.map(columnOf), values.map(columnOf)];
  return rows.map((row) => {
    requireWidth(row, header, path);
    const { line, cells } = row;
    if (keyColumns.every((column) => !cells[column]))
      throw new InputError(`${path}:${line}: this row has no ${key.join(' or ')}; remove it`);
    return {
      line,
      key: keyColumns.map((column) => cells[column]),
      values: valueColumns.map((column) =>
        parseNumber(cells[column], () => `${path}:${line}: ${header[column]}`, decimalCommas),
      ),
    };
  });
}
