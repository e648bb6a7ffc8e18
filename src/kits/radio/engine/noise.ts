// The two passes over the pixels that measure noise. `noise-map.ts` turns their cells into maps.
import { type Box, growBox } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import {
  type CellSums,
  cellsCovering,
  clipCells,
  cropMesh,
  type Mesh,
  pixelsOf,
  sumShieldedCells,
} from '../../../numerics/mesh.js';
import { readWindow } from '../formats/fits-image.js';
import { fullWidths } from '../model/beam.js';
import type { Survey } from './survey.js';

/** Harder than the final clip, so that it works its way out from under a source that fills much of a cell. */
const FIRST_CLIP_SIGMAS = 2.5;
export const CLIP_SIGMAS = 3;
/** Noise alone passes this once in some 4,000 beams, so shielding it biases nothing. */
const SOURCE_SIGMAS = 4;
/** From a 4 sigma contour, a point source has fallen below 0.2 sigma after this many beam widths. */
const SHIELD_BEAMS = 0.8;

export interface FirstEstimate {
  mean: Mesh;
  deviation: Mesh;
}

/** Each cell's own clipped mean and deviation. */
export function surveyTile({ survey: { raster, cellPx }, tile }: { survey: Survey; tile: Box }): FirstEstimate {
  const leastPixels = (Math.min(cellPx, raster.width) * Math.min(cellPx, raster.height)) / 4;
  return withScratch(() =>
    clipCells(
      readWindow(raster, pixelsOf(cellsCovering(tile, cellPx), cellPx)),
      cellPx,
      FIRST_CLIP_SIGMAS,
      leastPixels,
    ),
  );
}

/** Sums over the pixels that are clear of sources. `first` covers the tile and one more cell all round. */
export function sumTile({ survey, tile, first }: { survey: Survey; tile: Box; first: FirstEstimate }): CellSums {
  const { raster, cellPx, beam } = survey;
  const { mean, deviation } = first;
  const cells = cellsCovering(tile, cellPx);
  return withScratch(() =>
    sumShieldedCells(readWindow(raster, pixelsOf(growBox(cells, 1), cellPx)), {
      centre: cropMesh(mean, cells),
      limit: cropMesh({ ...deviation, values: deviation.values.map((value) => CLIP_SIGMAS * value) }, cells),
      threshold: { ...mean, values: mean.values.map((value, cell) => value + SOURCE_SIGMAS * deviation.values[cell]) },
      radiusPx: Math.ceil(SHIELD_BEAMS * fullWidths(beam).mean),
    }),
  );
}
