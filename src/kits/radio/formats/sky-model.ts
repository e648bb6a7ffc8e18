// Reads the text of LOFAR's makesourcedb. Rows stay as they were written, so that no value loses a digit.
import { readFileSync, statSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { onUserPath } from '../../../io/files.js';
import { Cells } from './model-cells.js';
import { COLON, fromAnySpelling, fromUsualSpelling, POINT, ruleOf } from './model-values.js';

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
const FORMAT_LINE = /^[ \t#"\ufeff]*(?:format *= *\(?(.{1,4000}?)\)?|\((.{1,4000})\) *= *format)[ \t",;]*$/im;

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
  const rules = columns.map(({ key }) => ruleOf(key));
  const needed = [nameAt, typeAt, raAt, decAt, fluxAt].filter(
    (place) => !([typeAt, fluxAt].includes(place) && columns[place].fallback),
  );
  /** -1 if all are sound. */
  const findBadCell = (): number => {
    for (const place of needed) if (cells.isEmpty(place)) return place;
    for (let place = 0; place < cells.count; place++)
      if (!cells.isEmpty(place) && !rules[place]?.holds(bytes, cells.starts[place], cells.ends[place])) return place;
    return -1;
  };

  for (let start = end, next = end; start < bytes.length; start = next) {
    next = cells.scan(start);
    // Such as the row of a patch.
    if (cells.isEmpty(nameAt) && cells.isEmpty(typeAt) && cells.isEmpty(fluxAt)) continue;
    const bad = findBadCell();
    let [raDeg, decDeg] = [15 * fromUsualSpelling(cells, raAt, COLON), fromUsualSpelling(cells, decAt, POINT)];
    const isOdd = bad >= 0 || Number.isNaN(raDeg + decDeg);
    if (isOdd && [bad, raAt, decAt].some((place) => /\bnan\b/i.test(cells.text(place)))) {
      model.spoiledRows++;
      continue;
    }
    if (bad >= columns.length)
      throw refuse(`this row has ${cells.count} values, but the format names ${columns.length}`);
    if (bad >= 0)
      throw refuse(
        cells.isEmpty(bad)
          ? `this row has no ${columns[bad].name}`
          : `${columns[bad].name} is "${cells.text(bad)}", and not ${rules[bad].expected}`,
      );
    if (isOdd) {
      [raDeg, decDeg] = [fromAnySpelling(cells.text(raAt), true), fromAnySpelling(cells.text(decAt), false)];
      model.oddlySpelt.add(lineStarts.length);
    }
    if (!(Math.abs(raDeg) <= 360 && Math.abs(decDeg) <= 90))
      throw refuse(`"${cells.text(raAt)}, ${cells.text(decAt)}" is not a position such as "12:30:45.6, +52.20.49.4"`);
    lineStarts.push(start);
    nameStarts.push(cells.starts[nameAt]);
    nameEnds.push(cells.ends[nameAt]);
    model.raDeg.push(raDeg);
    model.decDeg.push(decDeg);
  }
  return model;
}
