// The pixels at which a sky model could have components, and the kind of place that each is in.
import KDBush from 'kdbush';
import { withScratch } from '../../../numerics/memory.js';
import {
  concatenateRuns,
  countPixels,
  findRuns,
  forEachRun,
  type Runs,
  runAt,
  uniteRuns,
} from '../../../numerics/regions.js';
import { Islands } from '../formats/mask.js';
import { readWindow, stripsOf } from '../formats/raster.js';
import type { SkyPlane } from '../formats/sky-plane.js';
import type { SourceList } from '../formats/source-list.js';
import { gaussianArea } from '../model/beam.js';
import type { Stratum } from './agreement-declarations.js';
import { type Noise, significantRuns } from './scene.js';

const BRIGHT_SIGMA = 75;
const CROWDED_BEAMS = 2;
const RIM_BEAMS = 3;
const EXTENDED_BEAM_AREAS = 10;
/** WSClean's automatic threshold and mask, as Rapthor sets them. */
const CLEANED_SIGMA = 1;
const CLEANED_PEAK_SIGMA = 5;
const MOST_CLEANED_PIXELS = 200_000;

export interface Pixel {
  x: number;
  y: number;
}

/** The nearest pixel to each source that the image shows, since that is where an imager puts a component. */
export function pixelsOf({ raDeg, decDeg }: SourceList, { wcs, raster }: SkyPlane): (Pixel & { row: number })[] {
  return Array.from(raDeg).flatMap((ra, row) => {
    const [x, y] = wcs.toPixel(ra, decDeg[row]).map(Math.round);
    return x >= 0 && x < raster.width && y >= 0 && y < raster.height ? { x, y, row } : [];
  });
}

export function distinct(pixels: readonly Pixel[]): Pixel[] {
  return [...new Map(pixels.map((pixel) => [`${pixel.x} ${pixel.y}`, pixel])).values()];
}

/** Of a great many, an even sample. */
export function cleanablePixels({ raster }: SkyPlane, noise: Noise): Pixel[] {
  const runs = significantRuns(raster, noise, CLEANED_SIGMA, CLEANED_PEAK_SIGMA);
  const stride = Math.ceil(countPixels(runs) / MOST_CLEANED_PIXELS);
  const pixels: Pixel[] = [];
  let seen = 0;
  forEachRun(runs, ({ x0, y0: y, x1 }) => {
    for (let x = x0; x < x1; x++) if (seen++ % stride === 0) pixels.push({ x, y });
  });
  return pixels;
}

export function holds(runs: Runs, { x, y }: Pixel): boolean {
  return runAt(runs, x, y) >= 0;
}

export function validRuns({ raster }: SkyPlane): Runs {
  return concatenateRuns(
    stripsOf(raster).map((strip) => withScratch(() => findRuns(readWindow(raster, strip), -Infinity, -Infinity))),
  );
}

/** `centres` are each finder's own, so that two fits of one source are no crowd. */
export function strataTests(
  sky: SkyPlane,
  noise: Noise,
  valid: Runs,
  masks: [Runs, Runs],
  centres: readonly Pixel[][],
): Record<Stratum, (pixel: Pixel) => boolean> {
  const { raster, beamPx, beamShape } = sky;
  const { width, height } = raster;
  const bright = significantRuns(raster, noise, BRIGHT_SIGMA);
  const islands = new Islands(uniteRuns(...masks));
  const [rimPx, hasBlanks] = [RIM_BEAMS * beamPx, countPixels(valid) < width * height];
  const indexes = centres.map((own) => {
    const index = new KDBush(own.length);
    for (const { x, y } of own) index.add(x, y);
    return index.finish();
  });
  const isCrowded = ({ x, y }: Pixel): boolean =>
    indexes.some((index) => index.within(x, y, CROWDED_BEAMS * beamPx).length > 1);
  const isNearBlank = ({ x, y }: Pixel): boolean => {
    for (let row = Math.max(0, Math.ceil(y - rimPx)); row <= Math.min(height - 1, y + rimPx); row++) {
      const reach = Math.floor(Math.sqrt(Math.max(0, rimPx ** 2 - (row - y) ** 2)));
      const first = runAt(valid, Math.max(0, x - reach), row);
      if (first < 0 || first !== runAt(valid, Math.min(width - 1, x + reach), row)) return true;
    }
    return false;
  };
  return {
    bright: (pixel) => holds(bright, pixel),
    edge: ({ x, y }) => Math.min(x, y, width - 1 - x, height - 1 - y) <= rimPx,
    masked: (pixel) => hasBlanks && isNearBlank(pixel),
    crowded: isCrowded,
    sparse: (pixel) => !isCrowded(pixel),
    extended: ({ x, y }) => islands.pixelCount(islands.at(x, y)) > EXTENDED_BEAM_AREAS * gaussianArea(beamShape),
  };
}
