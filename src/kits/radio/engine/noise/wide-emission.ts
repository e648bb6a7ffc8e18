// Emission wider than the noise's window would pass for background, and its slopes for noise. It is found here, from
// the cells' own statistics, as what stands out from a far wider window. Structure of both signs is not emission, so
// the yardstick is how far the cells scatter below the middle.
import { medianFilterMesh } from '../../../../numerics/filters.js';
import { type Box, growBox, intersectBoxes } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import {
  cellsCovering,
  createMesh,
  cropMesh,
  fillCells,
  interpolator,
  type Mesh,
  meshToPlane,
} from '../../../../numerics/mesh.js';
import { standardise } from '../../../../numerics/plane.js';
import { findRuns, forEachRun, seededRegions } from '../../../../numerics/regions.js';
import type { FirstEstimate } from './tasks.js';

/** A block and its border make a window nearly 400 beams wide. */
const BLOCK_CELLS = 64;
const BORDER_CELLS = 16;
const WINDOW_SAMPLES = 512;
const SEED_SCATTERS = 5;
const GROWTH_SCATTERS = 1.5;
/** Shielding deals with anything smaller. */
const LEAST_CELLS = 3;
/** What the mean of a cell scatters by, over the RMS, when the noise follows the beam. */
const LEAST_SCATTER = 0.25;
const LEAST_MODE_CELLS = 24;
const CLIP_SCATTERS = 2.5;
/** Half of the values below a normal distribution's middle lie within this many deviations of it. */
const QUARTILE_SIGMAS = 0.6745;

/** Sets the cells that hold wide emission, or lie next to it, to NaN. */
export function blankWideEmission(own: FirstEstimate): void {
  const deviation = medianFilterMesh(cropMesh(own.deviation, own.deviation.cells), 1);
  const { middle, scatter, usualDeviation } = surveyBlocks(own.mean, deviation);
  const { cells } = own.mean;
  const regions = withScratch(() => {
    const widths = meshToPlane(deviation);
    const [local, scatters, usual] = [widths, interpolator(scatter)(cells), interpolator(usualDeviation)(cells)].map(
      ({ data }) => data,
    );
    // Bright emission has structure that passes for noise, so only the usual deviation can excuse it as a ripple.
    for (let cell = 0; cell < local.length; cell++)
      local[cell] = Math.max(LEAST_SCATTER * local[cell], scatters[cell] * Math.min(local[cell], usual[cell]));
    const excess = standardise(meshToPlane(own.mean), interpolator(middle)(cells), widths);
    return seededRegions(findRuns(excess, GROWTH_SCATTERS, SEED_SCATTERS), LEAST_CELLS);
  });
  const blank = (mesh: Mesh, border: number): Mesh => {
    for (const { runs } of regions) forEachRun(runs, (run) => fillCells(mesh, growBox(run, border), Number.NaN));
    return mesh;
  };
  // In a stamp, the border could leave nothing to measure. The filtered deviations have served, and make the trial.
  deviation.values.set(own.mean.values);
  const border = blank(deviation, 1).values.some((value) => !Number.isNaN(value)) ? 1 : 0;
  blank(own.mean, border);
  blank(own.deviation, border);
}

/** For the window around each block, the cells' usual mean and deviation, and their scatter in units of their own. */
function surveyBlocks(
  { cells, values: means }: Mesh,
  { values: deviations }: Mesh,
): Record<'middle' | 'scatter' | 'usualDeviation', Mesh> {
  const blocks = cellsCovering(cells, BLOCK_CELLS);
  const [middle, scatter, usualDeviation] = Array.from({ length: 3 }, () => createMesh(BLOCK_CELLS, blocks));

  for (let block = 0; block < middle.values.length; block++) {
    const [x0, y0] = [block % blocks.x1, Math.floor(block / blocks.x1)];
    const window = windowAround(x0, y0, cells);
    const sample = sampleCells(means, cells.x1, window);
    if (sample.length === 0) continue;
    const usual = lowerMode(sortedValues(sample, (cell) => means[cell]));
    const below = sample.filter((cell) => means[cell] <= usual);
    const medianBelow = (of: (cell: number) => number): number => sortedValues(below, of)[below.length >> 1];
    middle.values[block] = usual;
    scatter.values[block] = medianBelow((cell) => (usual - means[cell]) / deviations[cell]) / QUARTILE_SIGMAS;
    usualDeviation.values[block] = medianBelow((cell) => deviations[cell]);
  }
  return { middle, scatter, usualDeviation };
}

/** At the image's far edges, where a block may be a sliver, it moves inwards. */
function windowAround(column: number, row: number, cells: Box): Box {
  const [x1, y1] = [Math.min(cells.x1, (column + 1) * BLOCK_CELLS), Math.min(cells.y1, (row + 1) * BLOCK_CELLS)];
  return intersectBoxes(cells, growBox({ x0: x1 - BLOCK_CELLS, y0: y1 - BLOCK_CELLS, x1, y1 }, BORDER_CELLS));
}

function sortedValues(cells: readonly number[], of: (cell: number) => number): Float32Array {
  return new Float32Array(cells.map(of)).sort();
}

/** An even spread of the window's cells, leaving out NaN. */
function sampleCells(values: Float32Array, columns: number, { x0, y0, x1, y1 }: Box): number[] {
  const [width, count] = [x1 - x0, (x1 - x0) * (y1 - y0)];
  const spacing = Math.max(1, count / WINDOW_SAMPLES);
  const sample: number[] = [];
  for (let place = 0; place < count; place += spacing) {
    const cell = (y0 + Math.floor(place / width)) * columns + x0 + (Math.floor(place) % width);
    if (!Number.isNaN(values[cell])) sample.push(cell);
  }
  return sample;
}

/** The median of the lowest values that look like one distribution, grown from the lowest quarter. */
function lowerMode(sorted: Float32Array): number {
  for (let count = Math.max(Math.ceil(sorted.length / 4), Math.min(sorted.length, LEAST_MODE_CELLS)); ; ) {
    const median = sorted[count >> 1];
    const limit = median + (CLIP_SCATTERS * (median - sorted[count >> 2])) / QUARTILE_SIGMAS;
    if (!(sorted[count] <= limit)) return median;
    while (sorted[count] <= limit) count++;
  }
}
