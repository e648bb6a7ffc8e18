// The two passes over the lattice that measure noise. `estimate.ts` turns their cells into maps.
import { clipCells, sumBelow, sumShieldedCells } from '../../../../numerics/cells.js';
import { type Box, growBox } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { cellsCovering, cropMesh, type Mesh, pixelsOf } from '../../../../numerics/mesh.js';
import { readWindow } from '../../formats/raster.js';
import { fullWidths } from '../../model/beam.js';
import { latticeOf, type Survey } from '../survey.js';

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

export const CELL_SUMS = [
  'count',
  'sum',
  'squares',
  'centres',
  'limits',
  'countBelow',
  'squaresBelow',
  'squaresAbove',
] as const;

/**
 * Of the samples that are clear of sources: their number, the sums of their deviations from the first mean and of the
 * squares, and the sums of that mean and of the clip. The last three take every sample, unclipped.
 */
export type CellSums = Record<(typeof CELL_SUMS)[number], Mesh>;

export function cellSamples({ cellPx, latticePx }: Survey): number {
  return cellPx / latticePx;
}

/** Each cell's own clipped mean and deviation. */
export function surveyTile({ survey, tile }: { survey: Survey; tile: Box }): FirstEstimate {
  const [lattice, side] = [latticeOf(survey), cellSamples(survey)];
  const leastSamples = (Math.min(side, lattice.width) * Math.min(side, lattice.height)) / 4;
  const window = pixelsOf(cellsCovering(tile, side), side);
  return withScratch(() => clipCells(readWindow(lattice, window), side, FIRST_CLIP_SIGMAS, leastSamples));
}

export interface SumJob {
  survey: Survey;
  tile: Box;
  /** Covers the tile and one more cell all round. */
  first: FirstEstimate;
  /** NaN in the tile's cells that hold wide emission. */
  clear: Mesh;
}

export function sumTile({ survey, tile, first, clear }: SumJob): CellSums {
  const side = cellSamples(survey);
  const cells = cellsCovering(tile, side);
  const derive = (mesh: Mesh, value: (own: number, cell: number) => number): Mesh => {
    const values = new Float32Array(mesh.values.length);
    for (let cell = 0; cell < values.length; cell++) values[cell] = value(mesh.values[cell], cell);
    return { side, cells: mesh.cells, values };
  };
  const centre = { ...cropMesh(first.mean, cells), side };
  const limit = derive(cropMesh(first.deviation, cells), (own, cell) => CLIP_SIGMAS * own + 0 * clear.values[cell]);
  const threshold = derive(first.mean, (own, cell) => own + SOURCE_SIGMAS * first.deviation.values[cell]);
  const radiusPx = Math.ceil((SHIELD_BEAMS * fullWidths(survey.beam).mean) / survey.latticePx);
  return withScratch(() => {
    const image = readWindow(latticeOf(survey), pixelsOf(growBox(cells, 1), side));
    const sums = sumShieldedCells(image, { centre, limit, threshold, radiusPx });
    const timesCount = ({ values }: Mesh): Mesh => derive(sums.count, (count, cell) => count && count * values[cell]);
    return { ...sums, centres: timesCount(centre), limits: timesCount(limit), ...sumBelow(image, centre) };
  });
}
