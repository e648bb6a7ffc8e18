// Which pixels a group of peaks is fitted to.
import type { Ints } from '../../../../numerics/memory.js';
import { joinPixels } from '../../../../numerics/pixels.js';
import { columnOf, indexOf, type Plane, rowOf } from '../../../../numerics/plane.js';
import type { Basin } from '../../../../numerics/watershed.js';
import { fullWidths, gaussianArea } from '../../model/beam.js';
import type { Survey } from '../survey.js';
import type { Patch } from './patch.js';

/** A pixel with a spacing stands for that many each way. */
export interface Sampling {
  pixels: Ints;
  spacings?: number[];
}

const MOST_SAMPLES = 4096;
const MOST_GUARDS = 1024;
/** A smaller group has no room for a hole. */
const LEAST_GUARDED_BEAMS = 30;

export function coarseSpacing(pixelCount: number): number {
  return Math.ceil(Math.sqrt(pixelCount / MOST_SAMPLES));
}

/** Every pixel near a peak, and of a large group only a lattice elsewhere. */
export function choosePixels(group: readonly Basin[], patch: Patch, survey: Survey): Sampling {
  const all = group.length === 1 ? group[0].pixels : joinPixels(group.map(({ pixels }) => pixels));
  if (all.length <= Math.min(MOST_SAMPLES, LEAST_GUARDED_BEAMS * gaussianArea(survey.beam))) return { pixels: all };
  const plane = patch.excess;
  const beamPx = fullWidths(survey.beam).mean;
  const coarse = coarseSpacing(all.length);
  const fine = Math.max(1, Math.min(coarse, Math.floor(beamPx / 3)));
  const [pixels, spacings]: number[][] = [[], []];
  for (const basin of group) {
    const [peakX, peakY] = [columnOf(plane, basin.peak), rowOf(plane, basin.peak)];
    for (const pixel of basin.pixels) {
      const x = columnOf(plane, pixel);
      const y = rowOf(plane, pixel);
      const spacing = Math.max(Math.abs(x - peakX), Math.abs(y - peakY)) <= 1.5 * beamPx ? fine : coarse;
      if (x % spacing !== 0 || y % spacing !== 0) continue;
      pixels.push(pixel);
      spacings.push(spacing);
    }
  }
  const { guards, spacing } = enclosedPixels(all, plane, Math.ceil(beamPx / 2));
  const quiet = guards.filter((pixel) => plane.data[pixel] < survey.islandSigma * patch.rms.data[pixel]);
  return { pixels: joinPixels([pixels, quiet]), spacings: spacings.concat(quiet.map(() => spacing)) };
}

/**
 * A lattice of the other pixels in the box that the given ones span. Without them, a ring or an arc would be fitted by
 * the foot of an enormous Gaussian that stands in its hollow.
 */
function enclosedPixels(pixels: Ints, plane: Plane, leastSpacing: number): { guards: number[]; spacing: number } {
  let [x0, y0, x1, y1] = [Infinity, Infinity, -Infinity, -Infinity];
  const isOwn = new Uint8Array(plane.data.length);
  for (const pixel of pixels) {
    isOwn[pixel] = 1;
    x0 = Math.min(x0, columnOf(plane, pixel));
    x1 = Math.max(x1, columnOf(plane, pixel));
    y0 = Math.min(y0, rowOf(plane, pixel));
    y1 = Math.max(y1, rowOf(plane, pixel));
  }
  const spacing = Math.max(leastSpacing, Math.ceil(Math.sqrt(((x1 - x0) * (y1 - y0)) / MOST_GUARDS)));
  const guards: number[] = [];
  for (let y = y0 + (spacing >> 1); y <= y1; y += spacing) {
    for (let x = x0 + (spacing >> 1); x <= x1; x += spacing)
      if (!isOwn[indexOf(plane, x, y)]) guards.push(indexOf(plane, x, y));
  }
  return { guards, spacing };
}
