// A mask is held as runs of pixels, so that it takes memory for its islands and not for its image.
import { InputError } from '../../../core/errors.js';
import { type Box, boxArea } from '../../../numerics/geometry.js';
import { bytes, fillBytes, withScratch } from '../../../numerics/memory.js';
import {
  concatenateRuns,
  findRuns,
  forEachRun,
  numberRegions,
  RUN_LENGTH,
  type Runs,
  runAt,
  runsInRows,
} from '../../../numerics/regions.js';
import { type Raster, readWindow, stripsOf, writeRows } from './raster.js';

const LEAST_POSITIVE = 1e-30;
/** The bytes of a float's 1, as the processor reads those of a big-endian file. */
const STORED_ONE = 0x803f;

/** 1 is set, and so is an island's number. Messages call the file `name`. */
export function readMask(raster: Raster, name: string): Runs {
  const runs = concatenateRuns(
    stripsOf(raster).map((strip) => withScratch(() => findRuns(readWindow(raster, strip), LEAST_POSITIVE, 1))),
  );
  forEachRun(runs, ({ x0, y0 }, reachesOne) => {
    if (!reachesOne) throw new InputError(`${name}: it is no mask, since pixel ${x0}, ${y0} is between 0 and 1`);
  });
  return runs;
}

/** Writes whole rows of an image of bytes or floats that `createImage` made. */
export function writeMask(raster: Raster, strip: Box, runs: Runs): void {
  if (runs.length === 0) return;
  withScratch(() => {
    const packed = fillBytes(bytes(boxArea(strip) * raster.pixelStepBytes), 0);
    const [pixels, one] =
      raster.bits === 8 ? [packed, 1] : [new Int32Array(packed.buffer, packed.byteOffset, boxArea(strip)), STORED_ONE];
    for (let run = 0; run < runs.length; run += RUN_LENGTH) {
      const rowStart = (runs[run] - strip.y0) * strip.x1;
      for (let x = runs[run + 1]; x < runs[run + 2]; x++) pixels[rowStart + x] = one;
    }
    writeRows(raster, strip, packed);
  });
}

export function writeWholeMask(raster: Raster, runs: Runs): void {
  for (const strip of stripsOf(raster)) writeMask(raster, strip, runsInRows(runs, strip));
}

/** The 8-connected parts of a mask, numbered from 1 in reading order, as SciPy numbers them for LSMTool. */
export class Islands {
  readonly runs: Runs;
  readonly count: number;
  readonly #regionOfRun: Int32Array;
  readonly #pixelCounts: Int32Array;

  constructor(runs: Runs) {
    const { regionOfRun, pixelCounts } = numberRegions(runs);
    this.runs = runs;
    this.count = pixelCounts.length;
    this.#regionOfRun = regionOfRun;
    this.#pixelCounts = pixelCounts;
  }

  /** 0 outside all of them. The position is truncated and not rounded, because LSMTool does so. */
  at(x: number, y: number): number {
    const run = x >= 0 && y >= 0 ? runAt(this.runs, Math.floor(x), Math.floor(y)) : -1;
    return run < 0 ? 0 : this.#regionOfRun[run] + 1;
  }

  pixelCount(island: number): number {
    return this.#pixelCounts[island - 1] ?? 0;
  }
}
