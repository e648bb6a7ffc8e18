// Reads the first table of a VOTable, in the TABLEDATA, BINARY and BINARY2 forms of version 1.4.
import sax from 'sax';
import { InputError } from '../../../core/errors.js';
import { parseNumber } from '../../../io/text-table.js';
import { fromSexagesimal } from './angles.js';
import { type Column, FIELD_BYTES, FIELD_READERS, type Table } from './fits-table.js';

interface Field extends Column {
  datatype: string;
  arraysize?: string;
  blank?: string;
}

type Cell = string | number;

/** FITS stores each in the same way. */
const FITS_TYPES = new Map(
  Object.entries({
    boolean: 'L',
    bit: 'X',
    unsignedByte: 'B',
    short: 'I',
    int: 'J',
    long: 'K',
    char: 'A',
    unicodeChar: 'I',
    float: 'E',
    double: 'D',
    floatComplex: 'C',
    doubleComplex: 'M',
  }),
);

function decodeRows(stream: Buffer, fields: readonly Field[], hasNullFlags: boolean): Cell[][] {
  const rows: Cell[][] = [];
  for (let offset = 0; offset < stream.length; ) {
    const start = offset;
    if (hasNullFlags) offset += Math.ceil(fields.length / 8);
    const row = fields.map(({ datatype, arraysize = '1' }, place): Cell => {
      const type = FITS_TYPES.get(datatype) ?? '';
      const isVariable = arraysize.endsWith('*');
      const lengths = arraysize
        .split('x')
        .slice(0, isVariable ? -1 : undefined)
        .map(Number);
      const count = lengths.reduce((a, b) => a * b, isVariable ? stream.readUInt32BE(offset) : 1);
      const first = offset + (isVariable ? 4 : 0);
      offset = first + Math.ceil(count * FIELD_BYTES[type]);
      if (!(offset > start && offset <= stream.length)) throw new RangeError();
      if (hasNullFlags && stream[start + (place >> 3)] & (0x80 >> (place & 7))) return Number.NaN;
      if (type === 'A') return stream.toString('latin1', first, offset).replace(/\0.*/s, '');
      return count === 1 ? (FIELD_READERS[type]?.(stream, first) ?? Number.NaN) : Number.NaN;
    });
    rows.push(row);
  }
  return rows;
}

export function readVoTable(
  path: string,
  text: string,
  findPositions: (columns: readonly Column[]) => number[],
): Table {
  const parser = sax.parser(true);
  const fields: Field[] = [];
  let rows: Cell[][] = [];
  let [content, isInField, isDone] = ['', false, false];
  let equinox: number | undefined;
  const localName = (tag: string): string => (isDone ? '' : tag.slice(tag.indexOf(':') + 1));
  parser.onerror = ({ message }) => {
    throw new InputError(`${path}:${parser.line + 1}: ${message.split('\n')[0]}; it is not a whole VOTable`);
  };
  parser.ontext = parser.oncdata = (part) => {
    content += part;
  };
  parser.onopentag = ({ name, attributes }) => {
    const [tag, own] = [localName(name), attributes as Record<string, string>];
    if (tag === 'FIELD')
      fields.push({
        name: own.name ?? own.ID ?? '',
        unit: own.unit?.replace(/^-+$/, ''),
        datatype: own.datatype,
        arraysize: own.arraysize,
      });
    if (tag === 'VALUES' && isInField) fields[fields.length - 1].blank = own.null;
    if (tag === 'COOSYS')
      equinox ??= Number(own.equinox?.replace(/^[JB]/, '')) || (own.system === 'eq_FK4' ? 1950 : undefined);
    if (tag === 'TR') rows.push([]);
    if (tag === 'FITS' || (tag === 'STREAM' && own.encoding !== 'base64'))
      throw new InputError(`${path}: its rows are stored outside it or as FITS; save it as TABLEDATA`);
    isInField ||= tag === 'FIELD';
    content = '';
  };
  parser.onclosetag = (name) => {
    const tag = localName(name);
    if (tag === 'TD') rows.at(-1)?.push(content.trim());
    try {
      if (tag.startsWith('BINARY')) rows = decodeRows(Buffer.from(content, 'base64'), fields, tag === 'BINARY2');
    } catch {
      throw new InputError(`${path}: its binary rows do not fit its fields; the file is damaged`);
    }
    isInField &&= tag !== 'FIELD';
    isDone ||= tag === 'TABLE';
  };
  parser.write(text).close();

  const uneven = rows.findIndex(({ length }) => length !== fields.length);
  if (uneven >= 0)
    throw new InputError(
      `${path}: row ${uneven + 1} has ${rows[uneven].length} values, but there are ${fields.length} fields`,
    );
  const [raColumn, decColumn] = findPositions(fields);
  // Sexagesimal cells come out in degrees, whatever their column says.
  for (const column of [raColumn, decColumn])
    if (fields[column]?.unit?.includes(':') || fromSexagesimal(String(rows[0]?.[column]), false) !== undefined)
      fields[column].unit = 'deg';
  const numbers = (column: number): Float64Array =>
    Float64Array.from(rows, ({ [column]: cell }, row) => {
      if (String(cell) === fields[column].blank) return Number.NaN;
      if (typeof cell === 'number') return cell;
      const angle =
        column === raColumn || column === decColumn ? fromSexagesimal(cell, column === raColumn) : undefined;
      return angle ?? parseNumber(cell, () => `${path}: row ${row + 1}: ${fields[column].name}`);
    });
  return { columns: fields, rowCount: rows.length, numbers, equinox };
}
