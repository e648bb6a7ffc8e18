// Reads the text of LOFAR's makesourcedb. Rows stay as they were written, so that no value loses a digit.
import { readFileSync, statSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { onUserPath } from '../../../io/files.js';
import { plainNumber } from '../../../io/text-table.js';
import { fromSexagesimal } from './angles.js';
import { Cells } from './model-cells.js';
import { degreesPer } from './units.js';

export interface ModelColumn {
  name: string;
  /** The name in lower case. */
  key: string;
  /** What an empty cell stands for. */
  fallback?: string;
}

/** Its components, without the rows of patches. */
export interface SkyModel {
  columns: ModelColumn[];
  raDeg: number[];
  decDeg: number[];
  /** Valid until the next call. */
  cellsOf(row: number): Cells;
  nameOf(row: number): string;
  /** Whether `nameOf` may differ from the cells. */
  isRenamed?: boolean;
  /** The rows whose position is not spelt `hh:mm:ss` and `dd.mm.ss`. */
  oddlySpelt: Set<number>;
  /** How many rows were left out because they hold a NaN. */
  spoiledRows: number;
}

/** Fifteen million of WSClean's components. */
const MOST_BYTES = 2000 * 2 ** 20;
const MOST_PREAMBLE_BYTES = 1 << 20;
const NEEDED = ['name', 'type', 'ra', 'dec', 'i'];
const LABELS = ['name', 'type', 'patch'];
const FORMAT_LINE = /^[ \t#"\ufeff]*(?:format *= *\(?(.{1,4000}?)\)?|\((.{1,4000})\) *= *format)[ \t",;]*$/im;
const [HASH, PLUS, MINUS, POINT, COLON, ZERO] = Buffer.from('#+-.:0');
const NUMERALS = new Uint8Array(256).map((_, byte) => Number('0123456789.eE+-'.includes(String.fromCharCode(byte))));

function readFormat(path: string, bytes: Buffer): { columns: ModelColumn[]; separator: string; end: number } {
  const preamble = bytes.toString('utf8', 0, MOST_PREAMBLE_BYTES);
  if (preamble.includes('\0')) throw new InputError(`${path}: not UTF-8 text; save it as UTF-8`);
  const found = FORMAT_LINE.exec(preamble);
  if (!found) throw new InputError(`${path}: no line declares the columns, as in "FORMAT = Name, Type, Ra, Dec, I"`);
  const format = found[1] ?? found[2];
  const separator = /[,;\t]/.exec(format.replace(/\[[^\]]*\]/g, ''))?.[0] ?? ' ';
  const cells = new Cells(Buffer.from(format), separator);
  cells.scan(0);
  const columns = Array.from({ length: cells.count }, (_, place): ModelColumn => {
    const [name, fallback] = cells
      .text(place)
      .split('=')
      .map((part) => part.trim().replace(/^['"]|['"]$/g, ''));
    return { name, key: name.toLowerCase(), fallback };
  });
  const lacking = NEEDED.find((key) => !columns.some((column) => column.key === key));
  if (lacking) throw new InputError(`${path}: its format has no column "${lacking}"`);
  const lineStart = bytes.indexOf(found[0]);
  return { columns, separator, end: lineStart + Buffer.byteLength(found[0]) };
}

/** Of three numbers with `mark` between them, as every program writes them. NaN for anything else. */
function fromUsualSpelling({ bytes, starts, ends }: Cells, place: number, mark: number): number {
  const sign = bytes[starts[place]];
  let [whole, field, marks, divisor] = [0, 0, 0, 0];
  for (let at = starts[place] + Number(sign === PLUS || sign === MINUS); at < ends[place]; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) {
      field = 10 * field + digit;
      divisor *= 10;
    } else if (bytes[at] === mark && marks < 2 && (marks++ === 0 || field < 60)) {
      whole = 60 * (whole + field);
      field = 0;
    } else if (bytes[at] === POINT && marks === 2 && divisor === 0) divisor = 1;
    else return Number.NaN;
  }
  const seconds = field / (divisor || 1);
  return marks === 2 && seconds <= 60 ? ((sign === MINUS ? -1 : 1) * (whole + seconds)) / 3600 : Number.NaN;
}

/** A bare number is in degrees, as LSMTool takes it. */
function fromAnySpelling(cell: string, isRa: boolean): number {
  const [, number = '', unit = 'deg'] = /^(.+?) *(deg|rad)?$/i.exec(cell) ?? [];
  return fromSexagesimal(cell, isRa) ?? Number(plainNumber(number)) * Number(degreesPer(unit));
}

function hasOnlyNumerals({ bytes, starts, ends }: Cells, place: number): boolean {
  for (let at = starts[place]; at < ends[place]; at++) if (!NUMERALS[bytes[at]]) return false;
  return true;
}

export function readSkyModel(path: string): SkyModel {
  if (onUserPath(path, () => statSync(path)).size > MOST_BYTES)
    throw new InputError(`${path}: a sky model may have at most ${MOST_BYTES / 2 ** 20} MiB`);
  const bytes = onUserPath(path, () => readFileSync(path));
  const { columns, separator, end } = readFormat(path, bytes);
  const [nameAt, typeAt, raAt, decAt, fluxAt] = NEEDED.map((key) => columns.findIndex((column) => column.key === key));
  const cells = new Cells(bytes, separator);
  const [lineStarts, nameStarts, nameEnds]: number[][] = [[], [], []];
  const model: SkyModel = {
    columns,
    raDeg: [],
    decDeg: [],
    oddlySpelt: new Set(),
    spoiledRows: 0,
    nameOf: (row) => bytes.toString('utf8', nameStarts[row], nameEnds[row]),
    cellsOf(row) {
      cells.scan(lineStarts[row]);
      return cells;
    },
  };
  const refuse = (why: string): InputError =>
    new InputError(`${path}:${bytes.toString('latin1', 0, cells.starts[0]).split(/\r\n?|\n/).length}: ${why}`);
  const holdsValue = (place: number): boolean => !LABELS.includes(columns[place]?.key);

  for (let start = end, next = end; start < bytes.length; start = next) {
    next = cells.scan(start);
    if (bytes[cells.starts[0]] === HASH || (cells.isEmpty(nameAt) && cells.isEmpty(typeAt))) continue;
    if (cells.isEmpty(nameAt)) throw refuse('this component has no name');
    if (cells.withNan.some(holdsValue)) {
      model.spoiledRows++;
      continue;
    }
    for (let place = columns.length; place < cells.count; place++)
      if (!cells.isEmpty(place))
        throw refuse(`this row has ${cells.count} values, but the format names ${columns.length}`);
    let [raDeg, decDeg] = [15 * fromUsualSpelling(cells, raAt, COLON), fromUsualSpelling(cells, decAt, POINT)];
    if (cells.isEmpty(raAt) || cells.isEmpty(decAt) || Number.isNaN(raDeg + decDeg)) {
      [raDeg, decDeg] = [fromAnySpelling(cells.text(raAt), true), fromAnySpelling(cells.text(decAt), false)];
      model.oddlySpelt.add(lineStarts.length);
    }
    if (!(Math.abs(raDeg) <= 360 && Math.abs(decDeg) <= 90))
      throw refuse(`"${cells.text(raAt)}, ${cells.text(decAt)}" is not a position such as "12:30:45.6, +52.20.49.4"`);
    if (cells.isEmpty(fluxAt) ? !columns[fluxAt].fallback : !hasOnlyNumerals(cells, fluxAt))
      throw refuse(`"${cells.text(fluxAt)}" is not a flux in Jy, written with a decimal point`);
    lineStarts.push(start);
    nameStarts.push(cells.starts[nameAt]);
    nameEnds.push(cells.ends[nameAt]);
    model.raDeg.push(raDeg);
    model.decDeg.push(decDeg);
  }
  return model;
}
