// Tables as text, written as their rows arrive.
import { appendFileSync, writeFileSync } from 'node:fs';
import type { WcsParameters } from '../model/wcs.js';
import type { Column, TypedColumn } from './fits-table.js';
import { equinoxOf } from './fits-wcs.js';

export interface TableSink {
  /** Takes whole rows, one after another. */
  append(values: Float64Array): void;
  finish(): void;
}

function splitRows(values: Float64Array, width: number): Float64Array[] {
  return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
}

/** Each row as a function from a column's name to its value, which is NaN for a column that the table lacks. */
export function namedRows(values: Float64Array, columns: readonly Column[]): ((name: string) => number)[] {
  const places = new Map(columns.map(({ name }, place) => [name, place]));
  return splitRows(values, columns.length).map((row) => (name) => row[places.get(name) ?? -1] ?? Number.NaN);
}

export function startText(path: string, lines: readonly string[]): (more: readonly string[]) => void {
  const toText = (each: readonly string[]): string => each.map((line) => `${line}\n`).join('');
  writeFileSync(path, toText(lines), { flag: 'wx' });
  return (more) => appendFileSync(path, toText(more));
}

/** A missing value is an empty cell. */
function toCells(values: Float64Array, columns: readonly TypedColumn[]): string[][] {
  return splitRows(values, columns.length).map((row) =>
    columns.map(({ format }, place) => {
      if (format === 'A') return String.fromCharCode(row[place]);
      return Number.isFinite(row[place]) ? String(row[place]) : '';
    }),
  );
}

export function csvTable(path: string, columns: readonly TypedColumn[]): TableSink {
  const write = startText(path, [columns.map(({ name }) => name).join(',')]);
  return { append: (values) => write(toCells(values, columns).map((cells) => cells.join(','))), finish() {} };
}

const VO_TYPES = { D: 'datatype="double"', J: 'datatype="int"', A: 'datatype="char" arraysize="*"' };
const VO_POSITIONS: Record<string, string> = { RA: 'pos.eq.ra;meta.main', DEC: 'pos.eq.dec;meta.main' };

export function voTable(path: string, columns: readonly TypedColumn[], wcs: WcsParameters): TableSink {
  const isOld = wcs.frame?.startsWith('FK4');
  const system =
    (wcs.frame ?? 'ICRS') === 'ICRS'
      ? 'system="ICRS"'
      : `system="${isOld ? 'eq_FK4' : 'eq_FK5'}" equinox="${isOld ? 'B' : 'J'}${equinoxOf(wcs)}"`;
  const fields = columns.map(({ name, unit, format }) => {
    const position = name in VO_POSITIONS ? ` ucd="${VO_POSITIONS[name]}" ref="frame"` : '';
    return `<FIELD name="${name}" ${VO_TYPES[format]}${unit ? ` unit="${unit}"` : ''}${position}/>`;
  });
  const write = startText(path, [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">',
    `<RESOURCE><COOSYS ID="frame" ${system}/><TABLE>`,
    ...fields,
    '<DATA><TABLEDATA>',
  ]);
  return {
    append: (values) => write(toCells(values, columns).map((cells) => `<TR><TD>${cells.join('</TD><TD>')}</TD></TR>`)),
    finish: () => write(['</TABLEDATA></DATA></TABLE></RESOURCE></VOTABLE>']),
  };
}
