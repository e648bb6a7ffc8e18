// Reads and writes windows of an image on disk.
import { InputError } from '../../../core/errors.js';
import { readAt, withFile, writeAt } from '../../../io/binary.js';
import {
  blankConstantRuns,
  blankValueRuns,
  decodeBigEndian,
  type Encoding,
  encodeBigEndian,
} from '../../../numerics/bytes.js';
import { type Box, boxArea, intersectBoxes, tileBox } from '../../../numerics/geometry.js';
import { bytes, floats, withScratch } from '../../../numerics/memory.js';
import { addressOf, copyFloats, createPlane, fillOutside, type Plane } from '../../../numerics/plane.js';

/** Where the pixels of one two-dimensional plane lie. Plain data, so tasks can carry it. */
export interface Raster extends Encoding {
  path: string;
  width: number;
  height: number;
  dataOffset: number;
  /** From one pixel to the next, and from one row to the next. */
  pixelStepBytes: number;
  rowStepBytes: number;
  /** When set, this many equal pixels in a row count as blank. */
  constantRunPx?: number;
  /** What the image is known to be padded with. Even a short run of it counts as blank. */
  padding?: number;
}

export interface Window extends Plane {
  /** Within the image. */
  hasBlanks: boolean;
}

/** Small enough to stay in cache between the system call and the conversion. */
const CHUNK_BYTES = 1 << 18;
/** Copying this many bytes costs about as much as a system call. */
const WIDEST_GAP_BYTES = 8192;
/** Fewer equal values in a row do happen in coarsely rounded noise. */
const LEAST_CONSTANT_RUN = 8;
const LEAST_PADDING_RUN = 4;
const STRIP_PIXELS = 1 << 19;

export function rasterBox({ width, height }: Pick<Raster, 'width' | 'height'>): Box {
  return { x0: 0, y0: 0, x1: width, y1: height };
}

/** Whole rows, about half a million pixels at a time. */
export function stripsOf(size: Pick<Raster, 'width' | 'height'>): Box[] {
  return tileBox(rasterBox(size), size.width, Math.ceil(STRIP_PIXELS / size.width));
}

/** A part of the image, as an image of its own. */
export function cropRaster(raster: Raster, { x0, y0, x1, y1 }: Box): Raster {
  const dataOffset = raster.dataOffset + x0 * raster.pixelStepBytes + y0 * raster.rowStepBytes;
  return { ...raster, width: x1 - x0, height: y1 - y0, dataOffset };
}

/** The image that is left when only the middle pixel of every `step` by `step` is kept. */
export function toLattice(raster: Raster, step: number): Raster {
  const { width, height, dataOffset, pixelStepBytes, rowStepBytes, constantRunPx } = raster;
  const first = step >> 1;
  return {
    ...raster,
    width: Math.ceil((width - first) / step),
    height: Math.ceil((height - first) / step),
    dataOffset: dataOffset + first * (pixelStepBytes + rowStepBytes),
    pixelStepBytes: step * pixelStepBytes,
    rowStepBytes: step * rowStepBytes,
    constantRunPx: constantRunPx && Math.max(LEAST_CONSTANT_RUN, Math.ceil(constantRunPx / step)),
  };
}

/** The pixels of a box, which may reach beyond the image. Blank pixels, and those beyond, are NaN. */
export function readWindow(raster: Raster, box: Box): Window {
  const plane = createPlane(box);
  const inside = intersectBoxes(box, rasterBox(raster));
  const hasBlanks = boxArea(inside) > 0 && withScratch(() => readInto(plane, raster, inside));
  fillOutside(plane, inside, Number.NaN);
  return { ...plane, hasBlanks };
}

function readInto(plane: Plane, raster: Raster, inside: Box): boolean {
  const { path, width, dataOffset, pixelStepBytes, rowStepBytes, constantRunPx = 0, padding } = raster;
  // Reading further each way makes a constant run blank in every window that sees any of it.
  const x0 = Math.max(0, inside.x0 - constantRunPx);
  const count = Math.min(width, inside.x1 + constantRunPx) - x0;
  const rowBytes = (count - 1) * pixelStepBytes + Math.abs(raster.bits) / 8;
  const rowsPerRead = rowStepBytes - rowBytes <= WIDEST_GAP_BYTES ? Math.ceil(CHUNK_BYTES / rowStepBytes) : 1;
  const chunk = bytes((rowsPerRead - 1) * rowStepBytes + rowBytes);
  const widerRow = count > inside.x1 - inside.x0 ? floats(count).byteOffset : undefined;
  let hasBlanks = false;
  withFile(path, 'r', (descriptor) => {
    for (let y = inside.y0; y < inside.y1; y += rowsPerRead) {
      const rows = Math.min(rowsPerRead, inside.y1 - y);
      const span = rows === rowsPerRead ? chunk : chunk.subarray(0, (rows - 1) * rowStepBytes + rowBytes);
      if (readAt(descriptor, span, dataOffset + y * rowStepBytes + x0 * pixelStepBytes) < span.length)
        throw new InputError(`${path}: the file became shorter while it was being read`);
      for (let index = 0; index < rows; index++) {
        const target = addressOf(plane, inside.x0, y + index);
        const row = widerRow ?? target;
        if (decodeBigEndian(chunk.byteOffset + index * rowStepBytes, pixelStepBytes, row, count, raster))
          hasBlanks = true;
        if (padding !== undefined && blankValueRuns(row, count, padding, LEAST_PADDING_RUN)) hasBlanks = true;
        if (constantRunPx && blankConstantRuns(row, count, constantRunPx)) hasBlanks = true;
        if (widerRow) copyFloats(row + 4 * (inside.x0 - x0), target, inside.x1 - inside.x0);
      }
    }
  });
  return hasBlanks;
}

/** Writes rows of stored bytes, packed one after another, into a box of an image that `createImage` made. */
export function writeRows(raster: Raster, box: Box, packed: Uint8Array): void {
  const { path, width, dataOffset, pixelStepBytes, rowStepBytes } = raster;
  const rowBytes = (box.x1 - box.x0) * pixelStepBytes;
  const rowsPerWrite = box.x1 - box.x0 === width ? box.y1 - box.y0 : 1;
  withFile(path, 'r+', (descriptor) => {
    for (let row = 0; row < box.y1 - box.y0; row += rowsPerWrite) {
      const position = dataOffset + (box.y0 + row) * rowStepBytes + box.x0 * pixelStepBytes;
      writeAt(descriptor, packed.subarray(row * rowBytes, (row + rowsPerWrite) * rowBytes), position);
    }
  });
}

/** Writes a plane into a floating-point image. */
export function writeWindow(raster: Raster, { box, width, height, stride, data }: Plane): void {
  withScratch(() => {
    const packed = bytes(4 * width * height);
    for (let row = 0; row < height; row++)
      encodeBigEndian(data.byteOffset + 4 * row * stride, packed.byteOffset + 4 * row * width, width);
    writeRows(raster, box, packed);
  });
}

/** The most that `planes` planes of a box take, with the buffers through which `readWindow` fills one. */
export function windowBytes({ width, rowStepBytes }: Raster, box: Box, planes: number): number {
  // A row's padding is at most three pixels, and the extra one leaves room for each array's slack.
  const planeBytes = 4 * (box.x1 - box.x0 + 4) * (box.y1 - box.y0 + 1);
  return planes * planeBytes + CHUNK_BYTES + 2 * Math.min(rowStepBytes, 8 * CHUNK_BYTES) + 4 * width + 4096;
}
