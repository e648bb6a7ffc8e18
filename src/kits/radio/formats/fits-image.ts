import { ftruncateSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { readAt, withFile, writeAt } from '../../../io/binary.js';
import { blankConstantRuns, decodeBigEndian, type Encoding, encodeBigEndian } from '../../../numerics/bytes.js';
import { type Box, boxArea, intersectBoxes } from '../../../numerics/geometry.js';
import { bytes, floats, withScratch } from '../../../numerics/memory.js';
import { createPlane, fillOutside, indexOf, type Plane } from '../../../numerics/plane.js';
import { findHdu, type Hdu } from './fits-file.js';
import { type Cards, encodeHeader, paddedLength } from './fits-header.js';

/** Where the pixels of one two-dimensional plane lie. Plain data, so tasks can carry it. */
export interface Raster extends Encoding {
  path: string;
  width: number;
  height: number;
  dataOffset: number;
  /** When set, this many equal pixels in a row count as blank. */
  constantRunPx?: number;
}

/** Small enough to stay in cache between the system call and the conversion. */
const CHUNK_BYTES = 1 << 18;

export function rasterBox({ width, height }: Pick<Raster, 'width' | 'height'>): Box {
  return { x0: 0, y0: 0, x1: width, y1: height };
}

export function findImage(path: string): Hdu {
  const hdu = findHdu(path, ({ header, axes }) => {
    if (header.text('ZIMAGE') === 'true')
      throw header.refuse('this image is tile-compressed; unpack it with funpack first');
    return (header.text('XTENSION') ?? 'IMAGE') === 'IMAGE' && axes.length >= 2 && !axes.includes(0);
  });
  if (!hdu) throw new InputError(`${path}: this FITS file holds no image`);
  return hdu;
}

/** `planeIndex` counts through all the axes after the second. */
export function toRaster({ header, axes: [width, height], dataOffset }: Hdu, planeIndex = 0): Raster {
  const bits = header.number('BITPIX') ?? 0;
  if (![8, 16, 32, 64, -32, -64].includes(bits)) throw header.refuse(`BITPIX is ${bits}, which FITS does not allow`);
  return {
    path: header.path,
    width,
    height,
    dataOffset: dataOffset + (planeIndex * width * height * Math.abs(bits)) / 8,
    bits,
    scale: header.number('BSCALE') ?? 1,
    zero: header.number('BZERO') ?? 0,
    blank: bits > 0 ? header.number('BLANK') : undefined,
  };
}

/** The pixels of a box, which may reach beyond the image. Blank pixels, and those beyond, are NaN. */
export function readWindow(raster: Raster, box: Box): Plane {
  const { path, width, dataOffset, constantRunPx = 0 } = raster;
  const plane = createPlane(box);
  const inside = intersectBoxes(box, rasterBox(raster));
  fillOutside(plane, inside, Number.NaN);
  if (boxArea(inside) === 0) return plane;
  // Reading further each way makes a constant run blank in every window that sees any of it.
  const x0 = Math.max(0, inside.x0 - constantRunPx);
  const x1 = Math.min(width, inside.x1 + constantRunPx);
  const pixelBytes = Math.abs(raster.bits) / 8;
  const rowBytes = width * pixelBytes;
  // Reading through the gaps between rows beats a system call for each, unless the gaps are most of the row.
  const rowsPerRead = 4 * (x1 - x0) >= width ? Math.ceil(CHUNK_BYTES / rowBytes) : 1;
  const spanBytes = (rows: number): number => (rows - 1) * rowBytes + (x1 - x0) * pixelBytes;

  withScratch(() =>
    withFile(path, 'r', (descriptor) => {
      const chunk = bytes(spanBytes(rowsPerRead));
      const row = floats(x1 - x0);
      const wanted = row.subarray(inside.x0 - x0, inside.x1 - x0);
      for (let y = inside.y0; y < inside.y1; y += rowsPerRead) {
        const rows = Math.min(rowsPerRead, inside.y1 - y);
        const span = chunk.subarray(0, spanBytes(rows));
        if (readAt(descriptor, span, dataOffset + y * rowBytes + x0 * pixelBytes) < span.length) {
          throw new InputError(`${path}: the file became shorter while it was being read`);
        }
        for (let index = 0; index < rows; index++) {
          decodeBigEndian(chunk, index * rowBytes, row, raster);
          if (constantRunPx) blankConstantRuns(row, constantRunPx);
          plane.data.set(wanted, indexOf(plane, inside.x0, y + index));
        }
      }
    }),
  );
  return plane;
}

/** Makes an image of zeros at its full size, so that tasks can write their windows in any order. */
export function createImage(path: string, width: number, height: number, bits: 8 | -32, cards: Cards): Raster {
  const header = encodeHeader({ SIMPLE: true, BITPIX: bits, NAXIS: 2, NAXIS1: width, NAXIS2: height, ...cards });
  withFile(path, 'wx', (descriptor) => {
    writeAt(descriptor, header, 0);
    ftruncateSync(descriptor, header.length + paddedLength((width * height * Math.abs(bits)) / 8));
  });
  return { path, width, height, dataOffset: header.length, bits, scale: 1, zero: 0 };
}

/** Writes rows of stored bytes, packed one after another, into a box of the image. */
export function writeRows({ path, width, dataOffset, bits }: Raster, box: Box, packed: Uint8Array): void {
  const pixelBytes = Math.abs(bits) / 8;
  const rowBytes = (box.x1 - box.x0) * pixelBytes;
  const rowsPerWrite = box.x1 - box.x0 === width ? box.y1 - box.y0 : 1;
  withFile(path, 'r+', (descriptor) => {
    for (let row = 0; row < box.y1 - box.y0; row += rowsPerWrite) {
      const position = dataOffset + ((box.y0 + row) * width + box.x0) * pixelBytes;
      writeAt(descriptor, packed.subarray(row * rowBytes, (row + rowsPerWrite) * rowBytes), position);
    }
  });
}

/** Writes a plane into a floating-point image. */
export function writeWindow(raster: Raster, { box, width, height, stride, data }: Plane): void {
  withScratch(() => {
    const packed = bytes(4 * width * height);
    for (let row = 0; row < height; row++)
      encodeBigEndian(data.subarray(row * stride, row * stride + width), packed, 4 * row * width);
    writeRows(raster, box, packed);
  });
}

/** The most that `planes` planes of a box take, with the buffers through which `readWindow` fills one. */
export function windowBytes({ width, bits }: Raster, box: Box, planes: number): number {
  const rowBytes = (width * Math.abs(bits)) / 8;
  // A row's padding is at most three pixels, and the extra one leaves room for each array's slack.
  return 4 * planes * (box.x1 - box.x0 + 4) * (box.y1 - box.y0 + 1) + CHUNK_BYTES + 2 * rowBytes + 4 * width + 4096;
}
