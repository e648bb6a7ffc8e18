import { parseDocument, type YAMLSeq } from 'yaml';
import { InputError } from '../../../core/errors.js';
import { parseNumber, parseTextTable, requireWidth, type TextRow } from '../../../io/text-table.js';
import { fromSexagesimal } from './angles.js';
import type { Column, Table } from './fits-table.js';
import { degreesPer } from './units.js';

/** The places of RA and Dec among some columns, or -1. */
export type FindPositions = (columns: readonly Column[]) => number[];

/** A text column may carry its unit in brackets, as in `Total_flux [mJy]`. */
function toColumn(cell: string): Column {
  const [, name = cell, unit] = /^(.*?)\s*[[(](.*)[\])]$/.exec(cell) ?? [];
  return /^(J2000|ICRS)$/i.test(unit) ? { name: `${name}J2000` } : { name, unit };
}

/** Astropy's ECSV describes its columns as YAML in the first comments. */
function ecsvColumns(path: string, text: string): Column[] {
  const description = /^# %ECSV.*\n((?:#.*\n)*)/.exec(text)?.[1] ?? '';
  const document = parseDocument(description.replace(/^# ?/gm, ''));
  if (document.errors.length > 0)
    throw new InputError(`${path}: its ECSV header is damaged: ${document.errors[0].message.split('\n')[0]}`);
  return (document.get('datatype') as YAMLSeq | undefined)?.toJS?.(document) ?? [];
}

/** Selavy's stand in a comment, each ending where its column's name does, and some columns have none. */
function readAlignedUnits(columns: Column[], nameLine: string, unitLine = ''): void {
  if (!/^\s*#.*\[deg\]/.test(unitLine)) return;
  const byEnd = (line: string): [number, string][] =>
    Array.from(line.matchAll(/[^\s#,;]+/g), ({ 0: word, index }) => [index + word.length, word]);
  const [names, units] = [byEnd(nameLine), byEnd(unitLine)];
  for (const [place, column] of columns.entries()) {
    const unit = units.length === names.length ? units[place] : units.find(([end]) => end === names[place]?.[0]);
    column.unit ??= /^\[(.*)\]$/.exec(unit?.[1] ?? '')?.[1];
  }
}

export function readTextCatalogue(path: string, text: string, findPositions: FindPositions): Table {
  const isHeader = (cells: string[]): boolean => !findPositions(cells.map(toColumn)).includes(-1);
  const { header, headerLine = 0, rows, decimalCommas } = parseTextTable(text, isHeader);
  if (!header)
    throw new InputError(
      `${path}: no line names the columns RA and DEC; add a header line, or name them with radio/table`,
    );
  const columns = header.map(toColumn);
  for (const { name, unit } of ecsvColumns(path, text))
    for (const column of columns) if (column.name === String(name)) column.unit ??= unit?.toString();
  const [nameLine, unitLine] = text.split('\n', headerLine + 1).slice(headerLine - 1);
  readAlignedUnits(columns, nameLine, unitLine);
  const [raColumn, decColumn] = findPositions(columns);
  const position = ({ cells }: TextRow): string[] => [cells[raColumn] ?? '', cells[decColumn] ?? ''];
  const unbracketed = (cell: string): string => cell.replace(/^[[(]|[\])]$/g, '');
  if (rows.length > 0 && position(rows[0]).every((cell) => /^-+$/.test(cell) || degreesPer(unbracketed(cell)))) {
    for (const [index, unit] of rows[0].cells.slice(0, columns.length).entries())
      columns[index].unit ??= unbracketed(unit).replace(/^-+$/, '');
    rows.shift();
  }
  // Sexagesimal cells come out in degrees, whatever their column says.
  if (rows.length > 0 && fromSexagesimal(position(rows[0])[0], true) !== undefined) columns[raColumn].unit = 'deg';
  const stray = rows.find((row) => position(row).every((cell) => cell === ''));
  if (stray)
    throw new InputError(`${path}:${stray.line}: this row has no position; remove it, or write NaN if it is a source`);
  // Selavy's last column is mostly blank.
  for (const row of rows)
    requireWidth(
      row,
      row.cells.length < header.length && header.at(-1) === 'comment' ? header.slice(0, -1) : header,
      path,
    );
  return {
    columns,
    rowCount: rows.length,
    numbers: (column) =>
      Float64Array.from(
        rows,
        ({ line, cells }) =>
          ([raColumn, decColumn].includes(column) ? fromSexagesimal(cells[column], column === raColumn) : undefined) ??
          parseNumber(cells[column], () => `${path}:${line}: ${header[column]}`, decimalCommas),
      ),
  };
}
