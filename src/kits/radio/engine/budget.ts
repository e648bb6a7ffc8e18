// What each kind of task declares that it allocates. A test holds every round to it.
import { type Box, boxArea, growBox } from '../../../numerics/geometry.js';
import { windowBytes } from '../formats/fits-image.js';
import type { Batch } from './islands.js';
import { patchBox } from './patch.js';
import type { Survey } from './survey.js';

/** The Jacobian of twelve free Gaussians on a thinned group's samples, with room to spare. */
const FIT_BYTES = 4 << 20;

/** The tile in whole cells with a border of one, and two planes of flag bytes. */
export function noiseBytes({ raster, cellPx }: Survey, tile: Box): number {
  return windowBytes(raster, growBox(tile, 1.5 * cellPx), 1.6);
}

/** The image with its border, its cropped and bridged copies, the RMS, the background, and then at worst its runs. */
export function detectBytes({ raster, bridgedPx }: Survey, tile: Box): number {
  return windowBytes(raster, growBox(tile, bridgedPx), 7.1);
}

export function maskBytes(tile: Box): number {
  return boxArea(tile) + 64;
}

/** The scene's five planes, and for the largest island its four planes and eleven lists of pixels. */
export function measureBytes(survey: Survey, { box, islands }: Batch): number {
  const largest = islands.reduce((a, b) => (boxArea(b.box) > boxArea(a.box) ? b : a));
  const scene = windowBytes(survey.raster, growBox(patchBox(box, survey), survey.bridgedPx), 5.1);
  return scene + windowBytes(survey.raster, patchBox(largest.box, survey), 15) + FIT_BYTES;
}
