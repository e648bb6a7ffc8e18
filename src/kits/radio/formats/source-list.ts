import { InputError } from '../../../core/errors.js';
import { suggest } from '../../../core/suggest.js';
import { readText } from '../../../io/files.js';
import { parseNumber } from '../../../io/text-table.js';
import { fromSexagesimal } from './angles.js';
import { headerBeam } from './fits-beam.js';
import { FITS_SIGNATURE, GZIP_SIGNATURE, startsWith } from './fits-file.js';
import { real } from './fits-header.js';
import { type Column, readFitsTable, type Table, TableWriter, type TypedColumn } from './fits-table.js';
import { statedEquinox } from './fits-wcs.js';
import { QUANTITIES, type QuantityField, type QuantityName, type TableLayout } from './quantities.js';
import { readTextCatalogue } from './text-catalogue.js';
import { degreesPer, janskysPer } from './units.js';
import { readVoTable } from './votable.js';

/** What scoring needs from anyone's catalogue. A column that it lacks is absent. */
export interface SourceList extends Partial<Record<QuantityField, Float64Array>> {
  path: string;
  count: number;
  raDeg: Float64Array;
  decDeg: Float64Array;
  beamMajorDeg?: number;
  /** The equinox of its positions, when it states one. */
  equinox?: number;
}

/** Only LoTSS's and Selavy's tables have these. They are in mJy and arcsec, and lose their units as CSV. */
const SURVEY_COLUMNS = ['mosaicid', 'radegcont'];
/** A unit that cannot be converted costs these their metric, and the rest nothing. */
const INESSENTIAL: QuantityName[] = ['ra_error', 'dec_error', 'deconvolved_major'];

/** CASDA puts `col_` before Selavy's names. */
function folded(name: string): string {
  return name.toLowerCase().replace(/^col_|[\s_-]/g, '');
}

function findColumn(columns: readonly Column[], names: readonly string[]): number {
  const spellings = columns.map(({ name }) => folded(name));
  return names.map((name) => spellings.indexOf(name)).find((index) => index >= 0) ?? -1;
}

function placeOf(quantity: QuantityName, columns: readonly Column[], layout: TableLayout): number {
  const given = layout.columns?.[quantity];
  if (given === undefined) return findColumn(columns, QUANTITIES[quantity].names);
  const exact = columns.findIndex(({ name }) => name === given);
  return exact >= 0 ? exact : findColumn(columns, [folded(given)]);
}

function readTable(path: string, layout: TableLayout): Table {
  const findPositions = (columns: readonly Column[]): number[] => [
    placeOf('ra', columns, layout),
    placeOf('dec', columns, layout),
  ];
  if (startsWith(path, FITS_SIGNATURE))
    return readFitsTable(path, layout.hdu, ({ columns }) => !findPositions(columns).includes(-1));
  if (startsWith(path, GZIP_SIGNATURE))
    throw new InputError(`${path}: a table cannot be read while it is compressed; gunzip it`);
  if (layout.hdu !== undefined) throw new InputError(`${path}: it is not FITS, and so has no "hdu"`);
  const text = readText(path);
  return (/^\s*<.*<?(\w+:)?VOTABLE/s.test(text.slice(0, 10_000)) ? readVoTable : readTextCatalogue)(
    path,
    text,
    findPositions,
  );
}

/** Reads FITS, VOTable or text. Without units, angles are in degrees and fluxes in Jy. */
export function readSourceList(
  path: string,
  { positionsOnly = false, ...layout }: TableLayout & { positionsOnly?: boolean } = {},
): SourceList {
  const { columns, rowCount, numbers, texts, header, equinox } = readTable(path, layout);
  const names = columns.map(({ name }) => name);
  // What PyBDSF writes when it has found nothing.
  if (names.join() === 'Blank') return { path, count: 0, raDeg: new Float64Array(), decDeg: new Float64Array() };
  const isSurvey = findColumn(columns, SURVEY_COLUMNS) >= 0;
  const read = (quantity: QuantityName): Float64Array | undefined => {
    const [index, given, wanted] = [
      placeOf(quantity, columns, layout),
      layout.columns?.[quantity],
      QUANTITIES[quantity].unit,
    ];
    if (index < 0 && given !== undefined)
      throw new InputError(`${path}: it has no column "${given}"${suggest(given, names)}`);
    if (index < 0 && layout.units?.[quantity])
      throw new InputError(`${path}: no column is known to hold ${quantity}; name it in "columns"`);
    if (index < 0) return undefined;
    const spelt = quantity === 'ra' || quantity === 'dec' ? texts?.(index) : undefined;
    if (spelt)
      return Float64Array.from(
        spelt,
        (cell, row) =>
          fromSexagesimal(cell, quantity === 'ra') ??
          parseNumber(cell, () => `${path}: row ${row + 1}: ${names[index]}`),
      );
    const surveyUnit = wanted === 'deg' ? (INESSENTIAL.includes(quantity) ? 'arcsec' : 'deg') : 'mJy';
    const unit = layout.units?.[quantity] ?? (columns[index].unit || (isSurvey ? surveyUnit : undefined));
    const factor = unit && wanted ? (wanted === 'deg' ? degreesPer : janskysPer)(unit) : 1;
    // Aegean writes -1 for an error that it could not find.
    const least = INESSENTIAL.includes(quantity) ? 0 : -Infinity;
    if (factor !== undefined) return numbers(index).map((value) => (value < least ? Number.NaN : value * factor));
    if (INESSENTIAL.includes(quantity) && !layout.units?.[quantity]) return undefined;
    throw new InputError(
      `${path}: the column ${names[index]} is in "${unit}", which cannot be converted; use degrees and Jy`,
    );
  };
  const [raDeg, decDeg] = [read('ra'), read('dec')];
  if (!raDeg || !decDeg)
    throw new InputError(
      `${path}: it needs the columns RA and DEC, but has ${names.join(', ')}; name them with radio/table`,
    );
  const impossible = decDeg.findIndex((dec) => Math.abs(dec) > 90);
  if (impossible >= 0)
    throw new InputError(
      `${path}: source ${impossible + 1} has DEC ${decDeg[impossible]}; positions must be in degrees`,
    );

  const namedEquinox = /j2000/i.test(names[placeOf('ra', columns, layout)]) ? 2000 : undefined;
  const list: SourceList = {
    path,
    count: rowCount,
    raDeg,
    decDeg,
    equinox: namedEquinox ?? equinox ?? (header && statedEquinox(header)),
  };
  if (positionsOnly) return list;
  for (const [quantity, { field }] of Object.entries(QUANTITIES))
    if (field !== 'raDeg' && field !== 'decDeg') list[field] = read(quantity as QuantityName);
  const { rmsJy, peakFluxJy } = list;
  list.snr ??= rmsJy && peakFluxJy?.map((peak, row) => peak / rmsJy[row]);
  return { ...list, beamMajorDeg: header && headerBeam(header).majorDeg };
}

/** As FITS, with PyBDSF's names. */
export function writeSourceList(path: string, list: SourceList): void {
  const present = Object.values(QUANTITIES).flatMap(({ field, column: name, unit }) =>
    list[field] ? { name, unit, values: list[field] } : [],
  );
  const columns = present.map(({ name, unit }): TypedColumn => ({ name, unit, format: 'D' }));
  const { equinox, beamMajorDeg, count } = list;
  const table = new TableWriter(path, columns, {
    EQUINOX: equinox && real(equinox),
    BMAJ: beamMajorDeg && real(beamMajorDeg),
  });
  table.append(
    Float64Array.from(
      { length: count * present.length },
      (_, index) => present[index % present.length].values[Math.floor(index / present.length)],
    ),
  );
  table.finish();
}
