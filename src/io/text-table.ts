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
  return (line) => (format.parseRows(line)[0] ?? []).map((cell) => cell.trim());
}

/** In `error 0,5` the comma is a decimal mark, but in `error,0.5` and `error, 0.5` it separates. */
function separatorOf(line: string): Separator {
  if (/^\s*[^\s,;|"]+(\s*[:=])? +[^\s,;|]/.test(line) && !/[\t;]/.test(line)) return ' ';
  return SEPARATORS.find((separator) => line.trim().includes(separator)) ?? ' ';
}

/**
 * Splits text into rows as people and programs write them: with any common separator, comments and empty rows.
 * Whatever stands above the header is a title. The header itself may be commented out.
 */
export function parseTextTable(text: string, isHeader: (cells: string[]) => boolean): TextTable {
  const lines = text.split(/\r\n|\r|\n/);
  const splitters = new Map(SEPARATORS.map((separator) => [separator, splitter(separator)]));
  const split = (line: string, separator: Separator): string[] => splitters.get(separator)?.(line) ?? [];
  const rowsOf = (start: number, end: number, separator?: Separator): TextRow[] =>
    lines
      .slice(start, end)
      .map((content, index) => ({ content, line: start + index + 1 }))
      .filter(({ content }) => !/^\s*#|^[\s,;|"]*$/.test(content))
      .map(({ content, line }) => ({ line, cells: split(content, separator ?? separatorOf(content)) }));

  const separatorIfHeader = (line: string): Separator | undefined =>
    SEPARATORS.find((separator) => isHeader(split(line.replace(/^\s*#+/, ''), separator)));
  let found: { index: number; separator: Separator } | undefined;
  for (const [index, line] of lines.slice(0, MOST_TITLE_LINES).entries()) {
    const separator = separatorIfHeader(line);
    if (separator) found = { index, separator };
    // A comment may only mention the columns, so a later one that names them too wins.
    if (found && !/^\s*(#|$)/.test(line)) break;
  }
  if (found) {
    const { index, separator } = found;
    return {
      header: split(lines[index].replace(/^\s*#+/, ''), separator),
      headerLine: index + 1,
      above: rowsOf(0, index),
      rows: rowsOf(index + 1, lines.length, separator),
      decimalCommas: separator !== ',',
    };
  }
  return { above: [], rows: rowsOf(0, lines.length), decimalCommas: true };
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
