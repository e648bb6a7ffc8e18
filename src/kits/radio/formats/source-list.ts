import { InputError } from '../../../core/errors.js';
import { readText } from '../../../io/files.js';
import { parseNumber, parseTextTable, requireWidth, type TextRow } from '../../../io/text-table.js';
import { headerBeam } from './fits-beam.js';
import { FITS_SIGNATURE, startsWith } from './fits-file.js';
import { type Column, readFitsTable, type Table } from './fits-table.js';
import { statedEquinox } from './fits-wcs.js';

import { degreesPer, janskysPer } from './units.js';

/** What scoring needs from anyone's catalogue. A column that it lacks is absent. */
export interface SourceList {
  path: string;
  count: number;
  raDeg: Float64Array;
  decDeg: Float64Array;
  totalFluxJy?: Float64Array;
  peakFluxJy?: Float64Array;
  snr?: Float64Array;
  beamMajorDeg?: number;
  /** The equinox of its positions, when it states one. */
  equinox?: number;
}

const NAMES = {
  ra: ['radeg', 'ra', 'raj2000', 'rightascension'],
  dec: ['decdeg', 'dec', 'dej2000', 'decj2000', 'declination'],
  total: ['totalflux', 'intflux', 'integratedflux'],
  peak: ['peakflux'],
  rms: ['islrms', 'localrms'],
  snr: ['snr'],
};

/** Earlier names are preferred. */
function findColumn(columns: readonly Column[], names: readonly string[]): number {
  const spellings = columns.map(({ name }) => name.toLowerCase().replace(/[\s_-]/g, ''));
  return names.map((name) => spellings.indexOf(name)).find((index) => index >= 0) ?? -1;
}

/** A text column may carry its unit in brackets, as in `Total_flux [mJy]`. */
function toColumn(cell: string): Column {
  const [, name = cell, unit] = /^(.*?)\s*[[(](.*)[\])]$/.exec(cell) ?? [];
  return /^(J2000|ICRS)$/i.test(unit) ? { name: `${name}J2000` } : { name, unit };
}

/** In degrees, of `12:30:45.6`, `12 30 45.6` or `12h30m45.6s`. Right ascension is in hours unless marked as degrees. */
function fromSexagesimal(cell: string, isRa: boolean): number | undefined {
  const [, sign, whole, mark, minutes, seconds] =
    /^([+\u2212-]?)(\d+)([:hd° ])\s*([0-5]?\d)[:m' ]\s*([0-5]?\d(?:\.\d*)?)[s"]?$/.exec(cell) ?? [];
  const value = Number(whole) + Number(minutes) / 60 + Number(seconds) / 3600;
  const inHours = isRa && !/[d°]/.test(mark);
  if (!whole || (inHours && value > 24)) return undefined;
  return (sign && sign !== '+' ? -1 : 1) * (inHours ? 15 : 1) * value;
}

function readTextTable(path: string): Table {
  const isHeader = (cells: string[]): boolean =>
    [NAMES.ra, NAMES.dec].every((names) => findColumn(cells.map(toColumn), names) >= 0);
  const text = readText(path);
  const { header, rows, decimalCommas } = parseTextTable(text, isHeader);
  if (!header) throw new InputError(`${path}: no line names the columns RA and DEC; add a header line`);
  const columns = header.map(toColumn);
  // Astropy's ECSV keeps the units in comments.
  for (const [, name, unit] of text.matchAll(/^# - \{name: ([^,]+), unit: ([^,]+),/gm))
    for (const column of columns) if (column.name === name) column.unit ??= unit;
  const [raColumn, decColumn] = [NAMES.ra, NAMES.dec].map((names) => findColumn(columns, names));
  const position = ({ cells }: TextRow): string[] => [cells[raColumn] ?? '', cells[decColumn] ?? ''];
  const unbracketed = (cell: string): string => cell.replace(/^[[(]|[\])]$/g, '');
  if (rows.length > 0 && position(rows[0]).every((cell) => /^-+$/.test(cell) || degreesPer(unbracketed(cell)))) {
    for (const [index, unit] of rows[0].cells.slice(0, columns.length).entries())
      columns[index].unit ??= unbracketed(unit).replace(/^-+$/, '');
    rows.shift();
  }
  const stray = rows.find((row) => position(row).every((cell) => cell === ''));
  if (stray)
    throw new InputError(`${path}:${stray.line}: this row has no position; remove it, or write NaN if it is a source`);
  for (const row of rows) requireWidth(row, header, path);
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

/** Reads a FITS or text table by PyBDSF's column names. Without units, angles are in degrees and fluxes in Jy. */
export function readSourceList(path: string, { positionsOnly = false } = {}): SourceList {
  const { columns, rowCount, numbers, header } = startsWith(path, FITS_SIGNATURE)
    ? readFitsTable(path)
    : readTextTable(path);
  const read = (names: readonly string[], factorOf: (unit: string) => number | undefined): Float64Array | undefined => {
    const index = findColumn(columns, names);
    if (index < 0) return undefined;
    const { name, unit } = columns[index];
    const factor = unit ? factorOf(unit) : 1;
    if (factor === undefined)
      throw new InputError(
        `${path}: the column ${name} is in "${unit}", which cannot be converted; use degrees and Jy`,
      );
    return numbers(index).map((value) => value * factor);
  };
  const [raDeg, decDeg] = [read(NAMES.ra, degreesPer), read(NAMES.dec, degreesPer)];
  if (!raDeg || !decDeg)
    throw new InputError(
      `${path}: it needs the columns RA and DEC, but has ${columns.map(({ name }) => name).join(', ')}`,
    );
  const impossible = decDeg.findIndex((dec) => Math.abs(dec) > 90);
  if (impossible >= 0)
    throw new InputError(
      `${path}: source ${impossible + 1} has DEC ${decDeg[impossible]}; positions must be in degrees`,
    );

  const namedEquinox = /j2000/i.test(columns[findColumn(columns, NAMES.ra)].name) ? 2000 : undefined;
  const places = { path, count: rowCount, raDeg, decDeg, equinox: namedEquinox ?? (header && statedEquinox(header)) };
  if (positionsOnly) return places;
  const peakFluxJy = read(NAMES.peak, janskysPer);
  const rmsJy = read(NAMES.rms, janskysPer);
  return {
    ...places,
    totalFluxJy: read(NAMES.total, janskysPer),
    peakFluxJy,
    snr: read(NAMES.snr, () => 1) ?? (rmsJy && peakFluxJy?.map((peak, row) => peak / rmsJy[row])),
    beamMajorDeg: header && headerBeam(header).majorDeg,
  };
}
