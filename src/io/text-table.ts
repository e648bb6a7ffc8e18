import { dsvFormat } from 'd3-dsv';
import { InputError } from '../core/errors.js';

export interface TextRow {
  line: number;
  cells: string[];
}

export interface TextTable {
  /** Absent when no line looks like the header. */
  header?: string[];
  headerLine?: number;
  /** The lines above the header. */
  above: TextRow[];
  rows: TextRow[];
  /** Those below the header that start with `#`, which `rows` leaves out. */
  comments(): TextRow[];
  /** Whether a comma inside a cell can only be part of a number, because commas do not separate the cells. */
  decimalCommas: boolean;
}

const MOST_TITLE_LINES = 1000;

type Splitter = (line: string) => string[];

const SEPARATORS = ['\t', ';', ',', '|', ' '] as const;
type Separator = (typeof SEPARATORS)[number];

function splitter(separator: Separator): Splitter {
  if (separator === ' ') {
    return (line) => Array.from(line.matchAll(/"([^"]*)"|\S+/g), ([cell, quoted]) => quoted ?? cell);
  }
  const format = dsvFormat(separator);
  // People type a space after the separator, even before a quote.
  const spacedQuote = new RegExp(`("[^"]*")|(?<=[${separator}]) +(?=")`, 'g');
  return (line) =>
    (format.parseRows(line.includes(' "') ? line.replace(spacedQuote, '$1') : line)[0] ?? []).map((cell) =>
      cell.trim(),
    );
}

/** In `error 0,5` the comma is a decimal mark, but in `error,0.5` and `error, 0.5` it separates. */
function separatorOf(line: string): Separator {
  if (/^\s*[^\s,;|"]+(\s*[:=])? +[^\s,;|]/.test(line) && !/[\t;]/.test(line)) return ' ';
  return SEPARATORS.find((separator) => line.trim().includes(separator)) ?? ' ';
}

/** Empty, or a rule as in a Markdown table. */
const NO_ROW = /^[\s,;|"]*$|^(?=.*---)[\s,;|:+-]*$/;
const MOST_LINES_IN_A_CELL = 100;

/** Joins the lines of a quoted cell onto its first. The others become empty, so that lines keep their numbers. */
function joinQuotedLines(lines: string[], first: number, separator: Separator): void {
  const isOpen = (line: string): boolean => line.includes('"') && line.split('"').length % 2 === 0;
  for (let start = first; start < lines.length; start++) {
    if (!isOpen(lines[start]) || !`${separator}${lines[start]}`.includes(`${separator}"`) || /^\s*#/.test(lines[start]))
      continue;
    const more = lines.slice(start + 1, start + MOST_LINES_IN_A_CELL).findIndex(isOpen) + 1;
    lines[start] = lines.slice(start, start + more + 1).join('\n');
    lines.fill('', start + 1, start + more + 1);
  }
}

/**
 * Splits text into rows as people and programs write them: with any common separator, comments and empty rows.
 * Whatever stands above the header is a title. The header itself may be commented out.
 */
export function parseTextTable(text: string, isHeader: (cells: string[]) => boolean): TextTable {
  const lines = text.split(/\r\n|\r|\n/);
  const splitters = new Map(SEPARATORS.map((separator) => [separator, splitter(separator)]));
  const split = (line: string, separator: Separator): string[] => splitters.get(separator)?.(line) ?? [];
  const rowsOf = (start: number, end: number, separator?: Separator, commented = false): TextRow[] =>
    lines
      .slice(start, end)
      .map((content, index) => ({ content, line: start + index + 1 }))
      .filter(({ content }) => /^\s*#/.test(content) === commented && !NO_ROW.test(content))
      .map(({ content, line }) => ({ line, cells: split(content, separator ?? separatorOf(content)) }));

  const separatorIfHeader = (line: string): Separator | undefined =>
    [
      ...SEPARATORS.filter((separator) =>
        line
          .replace(/^\s*#+/, '')
          .trim()
          .includes(separator),
      ),
      '\t' as const,
    ].find((separator) => isHeader(split(line.replace(/^\s*#+/, ''), separator)));
  let found: { index: number; separator: Separator } | undefined;
  for (const [index, line] of lines.slice(0, MOST_TITLE_LINES).entries()) {
    const separator = separatorIfHeader(line);
    if (separator) found = { index, separator };
    // A comment may only mention the columns, so a later one that names them too wins.
    if (found && !/^\s*(#|$)/.test(line)) break;
  }
  if (found) {
    const { index, separator } = found;
    if (separator !== ' ') joinQuotedLines(lines, index + 1, separator);
    const header = split(lines[index].replace(/^\s*#+/, ''), separator);
    const rows = rowsOf(index + 1, lines.length, separator);
    // R gives each row a quoted name, and the header none for that column.
    const hasRowNames =
      rows.length > 0 &&
      rows.every(({ line, cells }) => cells.length === header.length + 1 && lines[line - 1].startsWith('"'));
    return {
      header: hasRowNames && lines[index].startsWith('"') ? ['', ...header] : header,
      headerLine: index + 1,
      above: rowsOf(0, index),
      rows,
      comments: () => rowsOf(index + 1, lines.length, separator, true),
      decimalCommas: separator !== ',',
    };
  }
  return { above: [], rows: rowsOf(0, lines.length), comments: () => [], decimalCommas: true };
}

/** In a row that is too short or too long, no cell can be trusted to stand under its name. */
export function requireWidth({ line, cells }: TextRow, header: readonly string[], path: string): void {
  const width = header.findLastIndex(Boolean) + 1;
  if (cells.length < width || cells.slice(header.length).some(Boolean))
    throw new InputError(`${path}:${line}: this row has ${cells.length} values, but the header names ${width}`);
}

/** A number as C, Fortran or Python writes it. A marker for "no value" gives NaN, and other text nothing. */
export function plainNumber(cell: string): number | undefined {
  const text = cell.trim().replace('\u2212', '-');
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)([ed][+-]?\d+)?$/i.test(text)) return Number(text.replace(/d/i, 'e'));
  if (/^(|[+-]?nan|#?n\/?a|null|none|-+)$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity;
  return undefined;
}

/** Also reads a spreadsheet's decimal comma, and refuses other text. `where` is only called to word an error. */
export function parseNumber(cell: string, where: () => string, decimalCommas = true): number {
  const plain = plainNumber(cell);
  if (plain !== undefined) return plain;
  const text = cell.trim().replace('\u2212', '-');
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new InputError(`${where()}: the comma in "${cell}" could mark decimals or thousands; write it with a point`);
  }
  if (decimalCommas && /^[+-]?\d+,\d+(e[+-]?\d+)?$/i.test(text)) return Number(text.replace(',', '.'));
  throw new InputError(`${where()}: "${cell}" is not a number`);
}
