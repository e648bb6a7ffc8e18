// What each kind of task declares that it allocates. A test holds every round to it.
import { type Box, boxArea, growBox } from '../../../numerics/geometry.js';
import { cellsCovering, pixelsOf } from '../../../numerics/mesh.js';
import { type Raster, toLattice, windowBytes } from '../formats/raster.js';
import { BORDER_SAMPLES } from './detect/scales.js';
import { BROAD_BORDER_SAMPLES, broadStepPx } from './fit/broad.js';
import { patchBox } from './fit/patch.js';
import { isWide, PIECE_PX } from './fit/wide-island.js';
import type { Batch } from './measure/batches.js';
import { photometryStepPx } from './measure/photometry.js';
import type { ChannelJob } from './measure/spectra.js';
import { cellSamples } from './noise/tasks.js';
import { BLOCK_SAMPLES, latticeOf, type Survey } from './survey.js';

/** The Jacobian of sixteen free Gaussians on a thinned group's samples, with room to spare. */
const FIT_BYTES = 4 << 20;
/** A band of runs at its worst. */
const RUN_BYTES = 1 << 20;
/** The image, a wider copy with and without its gaps bridged, that copy cropped, and a supplied RMS map. */
const SCENE_PLANES = 5.1;
/** Four planes and eleven lists of pixels. */
const PATCH_PLANES = 15;

/** The tile in whole cells with a border of one, two planes of flag bytes, and the cells' sums. */
export function noiseBytes(survey: Survey, tile: Box): number {
  return windowBytes(latticeOf(survey), growBox(tile, 1.5 * cellSamples(survey)), 1.7);
}

/** The lattice, its flags and its significance, with the noise or a smoothing pass, and then at worst its runs. */
export function scaleBytes(survey: Survey, tile: Box): number {
  return windowBytes(latticeOf(survey), growBox(tile, BORDER_SAMPLES + BLOCK_SAMPLES / 2), 8.3) + RUN_BYTES;
}

/** The scene, the RMS and the background, and then the labels of more runs than noise ever makes. */
export function detectBytes({ raster, bridgedPx }: Survey, tile: Box): number {
  return windowBytes(raster, growBox(tile, bridgedPx + 1), SCENE_PLANES + 4) + RUN_BYTES;
}

/** The image, the RMS as supplied and as used, the background, the model, and the bytes to write. */
export function paintBytes(raster: Raster, strip: Box): number {
  return windowBytes(raster, strip, 6.1);
}

/** The image and its noise, then two templates and the pixels that they share. */
export function photometryBytes(survey: Survey, channels: readonly ChannelJob[], window: Box): number {
  const step = photometryStepPx(window);
  const { raster } = channels.find(({ plane }) => plane)?.plane?.survey ?? survey;
  return windowBytes(toLattice(raster, step), cellsCovering(window, step), 7.1);
}

export function measureBytes(survey: Survey, channels: readonly ChannelJob[], { islands, window }: Batch): number {
  const around = (box: Box, planes: number): number =>
    windowBytes(survey.raster, growBox(box, survey.bridgedPx + 1), planes);
  const largest = islands.reduce((a, b) => (boxArea(patchBox(b, survey)) > boxArea(patchBox(a, survey)) ? b : a));
  const spectra = channels.length > 0 ? photometryBytes(survey, channels, window) : 0;
  if (!isWide(largest, survey))
    return Math.max(
      spectra,
      around(window, SCENE_PLANES) + around(patchBox(largest, survey), PATCH_PLANES) + FIT_BYTES,
    );

  const { x0, y0, x1, y1 } = largest.box;
  const piece = patchBox(
    { ...largest, box: { x0, y0, x1: Math.min(x1, x0 + PIECE_PX), y1: Math.min(y1, y0 + PIECE_PX) } },
    survey,
  );
  const step = broadStepPx(largest, survey);
  const lattice = growBox(cellsCovering(largest.box, step), BROAD_BORDER_SAMPLES);
  const body = windowBytes(toLattice(survey.raster, step), lattice, 8 + PATCH_PLANES);
  const meshBytes = 8 * boxArea(growBox(cellsCovering(pixelsOf(lattice, step), survey.cellPx), 2));
  return Math.max(spectra, body, around(piece, SCENE_PLANES + 5 + PATCH_PLANES)) + meshBytes + RUN_BYTES + FIT_BYTES;
}
