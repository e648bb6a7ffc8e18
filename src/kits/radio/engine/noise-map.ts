import { type Executor, tasksOf } from '../../../core/task.js';
import { type Box, growBox } from '../../../numerics/geometry.js';
import {
  CELL_SUMS,
  type CellSums,
  cellsCovering,
  createMesh,
  cropMesh,
  type Mesh,
  medianFilterMesh,
  meshAround,
  pasteMesh,
  poolMesh,
} from '../../../numerics/mesh.js';
import { untruncate } from '../../../numerics/normal.js';
import { rasterBox } from '../formats/fits-image.js';
import { noiseBytes } from './budget.js';
import { CLIP_SIGMAS, type FirstEstimate, type sumTile, type surveyTile } from './noise.js';
import type { Survey } from './survey.js';

const task = tasksOf<{ surveyTile: typeof surveyTile; sumTile: typeof sumTile }>('radio');

/** NaN throughout when the image has no measurable noise. */
export interface NoiseMap {
  background: Mesh;
  rms: Mesh;
}

/** A window about 23 beams wide, which measures the RMS to about 3%. */
const WIDE_WINDOW = [0.25, 0.5, 0.75, 1, 0.75, 0.5, 0.25];
/** A window with fewer usable pixels than this many cells hold is widened. */
const LEAST_CELLS = 2;
const NARROW_WINDOW = [0.5, 1, 0.5];
/** The narrow window scatters by 7%. It takes over between these multiples of the wide one, from 3.5 such errors up. */
const LOCAL_EXCESS = { from: 1.25, to: 1.5 };

export function noiseAround({ background, rms }: NoiseMap, pixels: Box): NoiseMap {
  return { background: meshAround(background, pixels), rms: meshAround(rms, pixels) };
}

/** Two rounds: a robust first estimate finds the sources, and the second measures the noise between them. */
export async function measureNoise(survey: Survey, tiles: readonly Box[], executor: Executor): Promise<NoiseMap> {
  const { cellPx, raster } = survey;
  const blank = (): Mesh => createMesh(cellPx, cellsCovering(rasterBox(raster), cellPx));
  const own: FirstEstimate = { mean: blank(), deviation: blank() };
  for await (const part of executor.map(
    tiles.map((tile) => task('surveyTile', { survey, tile }, noiseBytes(survey, tile))),
  )) {
    pasteMesh(own.mean, part.mean);
    pasteMesh(own.deviation, part.deviation);
  }
  const radius = (WIDE_WINDOW.length - 1) / 2;
  const first = { mean: medianFilterMesh(own.mean, radius), deviation: medianFilterMesh(own.deviation, radius) };

  const sums = Object.fromEntries(CELL_SUMS.map((name) => [name, blank()])) as CellSums;
  const tasks = tiles.map((tile) => {
    const cells = growBox(cellsCovering(tile, cellPx), 1);
    return task(
      'sumTile',
      {
        survey,
        tile,
        first: { mean: cropMesh(first.mean, cells), deviation: cropMesh(first.deviation, cells) },
      },
      noiseBytes(survey, tile),
    );
  });
  for await (const part of executor.map(tasks)) for (const name of CELL_SUMS) pasteMesh(sums[name], part[name]);

  const noise = poolWindows(first, sums);
  raiseNearArtefacts(noise.rms, sums);
  return noise;
}

/** Pools the cells' sums over a window, and over ever wider ones where blanks or sources leave too few pixels. */
function poolWindows({ mean, deviation }: FirstEstimate, { count, sum, squares }: CellSums): NoiseMap {
  const { side, cells } = count;
  const timesCount = ({ values }: Mesh): Mesh => ({
    side,
    cells,
    values: count.values.map((pixels, cell) => (pixels ? pixels * values[cell] : 0)),
  });
  let pooled = [count, sum, squares, timesCount(mean), timesCount(deviation)];
  const noise = { background: createMesh(side, cells), rms: createMesh(side, cells) };
  const [background, rms] = [noise.background.values, noise.rms.values];
  const longestSide = Math.max(cells.x1, cells.y1);

  for (let spacing = 1, unfilled = rms.length; unfilled > 0 && spacing <= longestSide; spacing *= 2) {
    pooled = pooled.map((mesh) => poolMesh(mesh, WIDE_WINDOW, spacing));
    const [pixels, offsets, squared, centres, deviations] = pooled.map(({ values }) => values);
    const leastPixels = 2 * spacing > longestSide ? 0 : LEAST_CELLS * side * side;
    for (let cell = 0; cell < rms.length; cell++) {
      if (!Number.isNaN(rms[cell]) || !(pixels[cell] > leastPixels)) continue;
      const offset = offsets[cell] / pixels[cell];
      const variance = squared[cell] / pixels[cell] - offset * offset;
      const firstDeviation = deviations[cell] / pixels[cell];
      background[cell] = centres[cell] / pixels[cell] + offset;
      rms[cell] = variance > 0 ? untruncate(Math.sqrt(variance), CLIP_SIGMAS * firstDeviation) : firstDeviation;
      unfilled--;
    }
  }
  return noise;
}

/**
 * Sidelobes and ripples around a bright source are clipped away as if they were sources, and would then be found as
 * such. Unlike sources they also go negative, so the pixels below the background show where the noise is really higher.
 */
function raiseNearArtefacts({ side, values: rms }: Mesh, { countBelow, squaresBelow }: CellSums): void {
  const pixels = poolMesh(countBelow, NARROW_WINDOW).values;
  const squares = poolMesh(squaresBelow, NARROW_WINDOW).values;
  for (let cell = 0; cell < rms.length; cell++) {
    if (pixels[cell] < (side * side) / 2) continue;
    const local = Math.sqrt(squares[cell] / pixels[cell]);
    const share = (local / rms[cell] - LOCAL_EXCESS.from) / (LOCAL_EXCESS.to - LOCAL_EXCESS.from);
    if (share > 0) rms[cell] += Math.min(share, 1) * (local - rms[cell]);
  }
}
