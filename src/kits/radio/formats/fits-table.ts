import { InputError } from '../../../core/errors.js';
import { readAt, withFile, writeAt } from '../../../io/binary.js';
import { findHdu, type Hdu } from './fits-file.js';
import { type Cards, encodeHeader, type Header, paddedLength } from './fits-header.js';

export interface Column {
  name: string;
  unit?: string;
}

/** `D` is a double, `J` a 32-bit integer and `A` one letter, given by its character code. */
export interface TypedColumn extends Column {
  format: 'D' | 'J' | 'A';
}

export interface Table {
  columns: Column[];
  rowCount: number;
  /** A missing value is NaN. */
  numbers(column: number): Float64Array;
  /** Of a column that a binary format stores as text. */
  texts?(column: number): string[] | undefined;
  header?: Header;
  /** Of its positions, where a table without a header states one. */
  equinox?: number;
}

/** Where an array of variable length lies in the file. */
export interface HeapSpan {
  offset: number;
  byteCount: number;
}

export interface BinaryTable extends Table {
  spans(column: number): HeapSpan[];
}

export const FIELD_BYTES: Record<string, number> = {
  L: 1,
  X: 1 / 8,
  B: 1,
  I: 2,
  J: 4,
  K: 8,
  A: 1,
  E: 4,
  D: 8,
  C: 8,
  M: 16,
  P: 8,
  Q: 16,
};
const CHUNK_BYTES = 1 << 22;
const MOST_FIELDS = 999;

export const FIELD_READERS: Record<string, (rows: Buffer, offset: number) => number> = {
  B: (rows, offset) => rows.readUInt8(offset),
  I: (rows, offset) => rows.readInt16BE(offset),
  J: (rows, offset) => rows.readInt32BE(offset),
  K: (rows, offset) => Number(rows.readBigInt64BE(offset)),
  E: (rows, offset) => rows.readFloatBE(offset),
  D: (rows, offset) => rows.readDoubleBE(offset),
};

/** The binary table with this name or number, or else the first that is `preferred`, or the first. Columns are read when asked for. */
export function readFitsTable(path: string, wanted?: string | number, preferred = (_: Table): boolean => true): Table {
  const tables: { hdu: Hdu; labels: string[] }[] = [];
  let number = 0;
  findHdu(path, (hdu) => {
    const labels = [String(number++), hdu.header.text('EXTNAME')?.toUpperCase() ?? ''];
    if (hdu.header.text('XTENSION') === 'BINTABLE' && hdu.axes.length === 2) tables.push({ hdu, labels });
    return false;
  });
  if (tables.length === 0) throw new InputError(`${path}: this FITS file holds no binary table`);
  const chosen =
    wanted === undefined
      ? (tables.find(({ hdu }) => preferred(openTable(hdu))) ?? tables[0])
      : tables.find(({ labels }) => labels.includes(String(wanted).toUpperCase()));
  if (!chosen)
    throw new InputError(
      `${path}: it has no table ${wanted}, but ${tables.map(({ labels }) => labels.join(' ').trim()).join(', ')}`,
    );
  return openTable(chosen.hdu);
}

export function openTable({ header, axes: [rowBytes, rowCount], path, dataOffset }: Hdu): BinaryTable {
  let nextOffset = 0;
  const columns = Array.from({ length: Math.min(header.count('TFIELDS'), MOST_FIELDS) }, (_, index) => {
    const form = header.text(`TFORM${index + 1}`) ?? '';
    const [, digits, type] = /^(\d*)([LXBIJKAEDCMPQ])/i.exec(form.toUpperCase()) ?? [];
    if (!type) throw header.refuse(`TFORM${index + 1} is "${form}", which FITS does not allow`);
    const [repeat, offset] = [Number(digits || 1), nextOffset];
    nextOffset += Math.ceil(repeat * FIELD_BYTES[type]);
    return {
      name: header.text(`TTYPE${index + 1}`) ?? '',
      unit: header.text(`TUNIT${index + 1}`) || undefined,
      form,
      type,
      repeat,
      offset,
    };
  });
  if (nextOffset !== rowBytes)
    throw header.refuse(`its columns take ${nextOffset} bytes, but NAXIS1 is ${rowBytes}; the file is damaged`);

  const forEachRow = (visit: (rows: Buffer, rowStart: number, row: number) => void): void => {
    const rowsPerRead = Math.min(rowCount, Math.ceil(CHUNK_BYTES / rowBytes));
    const rows = Buffer.allocUnsafe(rowsPerRead * rowBytes);
    withFile(path, 'r', (descriptor) => {
      for (let row = 0; row < rowCount; row++) {
        if (row % rowsPerRead === 0) readAt(descriptor, rows, dataOffset + row * rowBytes);
        visit(rows, (row % rowsPerRead) * rowBytes, row);
      }
    });
  };
  const numbers = (index: number): Float64Array => {
    const { name, form, type, repeat, offset } = columns[index];
    const read = FIELD_READERS[type];
    if (!read || repeat !== 1)
      throw header.refuse(`the column ${name} has the format ${form}, and not one number a row`);
    const [scale = 1, zero = 0, blank] = ['TSCAL', 'TZERO', 'TNULL'].map((keyword) =>
      header.number(`${keyword}${index + 1}`),
    );
    const values = new Float64Array(rowCount);
    forEachRow((rows, rowStart, row) => {
      const stored = read(rows, rowStart + offset);
      values[row] = stored === blank ? Number.NaN : stored * scale + zero;
    });
    return values;
  };
  const texts = (index: number): string[] | undefined => {
    const { type, repeat, offset } = columns[index];
    const found: string[] = [];
    if (type !== 'A') return undefined;
    forEachRow((rows, rowStart) =>
      found.push(
        rows
          .toString('latin1', rowStart + offset, rowStart + offset + repeat)
          .split('\0')[0]
          .trim(),
      ),
    );
    return found;
  };
  const spans = (index: number): HeapSpan[] => {
    const { name, form, type, offset } = columns[index];
    const itemBytes = FIELD_BYTES[/^1?[PQ](\w)/i.exec(form)?.[1].toUpperCase() ?? ''];
    if (!itemBytes) throw header.refuse(`the column ${name} has the format ${form}, and not arrays of any length`);
    const heapStart = header.count('THEAP', rowBytes * rowCount);
    const heapBytes = rowBytes * rowCount + header.count('PCOUNT', 0) - heapStart;
    const read = FIELD_READERS[type === 'P' ? 'J' : 'K'];
    const found: HeapSpan[] = [];
    forEachRow((rows, rowStart, row) => {
      const [byteCount, start] = [
        itemBytes * read(rows, rowStart + offset),
        read(rows, rowStart + offset + FIELD_BYTES[type] / 2),
      ];
      if (byteCount < 0 || start < 0 || start + byteCount > heapBytes)
        throw header.refuse(`row ${row + 1} of ${name} points outside its table; the file is damaged`);
      found.push({ offset: dataOffset + heapStart + start, byteCount });
    });
    return found;
  };
  return { columns, rowCount, numbers, texts, spans, header };
}

/** Writes a binary table as its rows arrive, so that none need be kept. */
export class TableWriter {
  rowCount = 0;
  readonly #path: string;
  readonly #columns: readonly TypedColumn[];
  readonly #cards: Cards;
  readonly #rowBytes: number;
  readonly #dataOffset: number;

  constructor(path: string, columns: readonly TypedColumn[], cards: Cards) {
    this.#path = path;
    this.#columns = columns;
    this.#cards = cards;
    this.#rowBytes = columns.reduce((sum, { format }) => sum + FIELD_BYTES[format], 0);
    const headers = this.#headers();
    this.#dataOffset = headers.length;
    withFile(path, 'wx', (descriptor) => writeAt(descriptor, headers, 0));
  }

  /** Takes whole rows, one after another. */
  append(values: Float64Array): void {
    const rows = values.length / this.#columns.length;
    const encoded = new DataView(new ArrayBuffer(rows * this.#rowBytes));
    const sizes = this.#columns.map(({ format }) => FIELD_BYTES[format]);
    for (let index = 0, offset = 0; index < values.length; index++) {
      const size = sizes[index % sizes.length];
      // NaN has many bit patterns, and which one arithmetic gives varies with the processor.
      if (size === 8) encoded.setFloat64(offset, Number.isNaN(values[index]) ? Number.NaN : values[index]);
      else if (size === 4) encoded.setInt32(offset, values[index]);
      else encoded.setUint8(offset, values[index]);
      offset += size;
    }
    withFile(this.#path, 'r+', (descriptor) => writeAt(descriptor, new Uint8Array(encoded.buffer), this.#end()));
    this.rowCount += rows;
  }

  finish(): void {
    withFile(this.#path, 'r+', (descriptor) => {
      writeAt(descriptor, new Uint8Array(paddedLength(this.#end()) - this.#end()), this.#end());
      writeAt(descriptor, this.#headers(), 0);
    });
  }

  #end(): number {
    return this.#dataOffset + this.rowCount * this.#rowBytes;
  }

  #headers(): Buffer {
    const fields = this.#columns.flatMap(({ name, format, unit }, index) => [
      [`TTYPE${index + 1}`, name],
      [`TFORM${index + 1}`, format],
      [`TUNIT${index + 1}`, unit],
    ]);
    const layout = {
      BITPIX: 8,
      NAXIS: 2,
      NAXIS1: this.#rowBytes,
      NAXIS2: this.rowCount,
      PCOUNT: 0,
      GCOUNT: 1,
      TFIELDS: this.#columns.length,
    };
    return Buffer.concat([
      encodeHeader({ SIMPLE: true, BITPIX: 8, NAXIS: 0, EXTEND: true }),
      encodeHeader({ XTENSION: 'BINTABLE', ...layout, ...Object.fromEntries(fields), ...this.#cards }),
    ]);
  }
}

/** Rows given by column name, as `TableWriter.append` takes them. */
export function packRows(columns: readonly Column[], rows: readonly Record<string, number>[]): Float64Array {
  const values = new Float64Array(rows.length * columns.length);
  let index = 0;
  for (const row of rows) for (const { name } of columns) values[index++] = row[name];
  return values;
}
