import type { Executor, Task } from '../../../../core/task.js';
import { medianFilterMesh, poolAcrossHoles, poolMesh } from '../../../../numerics/filters.js';
import { type Box, growBox } from '../../../../numerics/geometry.js';
import { cellsCovering, createMesh, cropMesh, type Mesh } from '../../../../numerics/mesh.js';
import { untruncate } from '../../../../numerics/normal.js';
import { rasterBox } from '../../formats/raster.js';
import { gaussianArea } from '../../model/beam.js';
import { noiseBytes } from '../budget.js';
import { gatherMeshes, type Rounds, task } from '../rounds.js';
import { latticeTiles, type Survey } from '../survey.js';
import { CELL_SUMS, type CellSums, CLIP_SIGMAS, cellSamples, type FirstEstimate } from './tasks.js';
import { blankWideEmission } from './wide-emission.js';

export interface EstimatedNoise {
  background: Mesh;
  rms: Mesh;
}

/** A window about 23 beams wide, which measures the RMS to about 3%. */
const WIDE_RADIUS = 3;
/** A window with fewer usable samples than this many cells hold borrows from a wider one. */
const LEAST_CELLS = 4;
const NARROW_RADIUS = 1;
/** The narrow window scatters by 7%. It takes over between these multiples of the wide one, from 3.5 such errors up. */
const LOCAL_EXCESS = { from: 1.25, to: 1.5 };
/** With fewer beams than this, one source is most of the image and the noise cannot be told from it. */
export const LEAST_IMAGE_BEAMS = 10;

export function hasRoomForNoise({ raster: { width, height }, beam, latticePx }: Survey): boolean {
  return width * height >= LEAST_IMAGE_BEAMS * gaussianArea(beam) && Math.min(width, height) >= latticePx;
}

/** Two rounds: a robust first estimate finds the sources, and the second measures the noise between them. */
export async function estimateNoise(survey: Survey, { executor, tileSize }: Rounds): Promise<EstimatedNoise> {
  const side = cellSamples(survey);
  const tiles = latticeTiles(survey, tileSize, side);
  const sums = await gatherMeshes(executor, await planSums(survey, tiles, executor), CELL_SUMS, () =>
    wholeMesh(survey, 0),
  );
  const noise = poolWindows(sums, LEAST_CELLS * side * side);
  raiseNearArtefacts(noise.rms, sums, (side * side) / 2);
  return noise;
}

export function wholeMesh({ raster, cellPx }: Survey, value: number): Mesh {
  return createMesh(cellPx, cellsCovering(rasterBox(raster), cellPx), value);
}

async function planSums(survey: Survey, tiles: readonly Box[], executor: Executor): Promise<Task<CellSums>[]> {
  const surveys = tiles.map((tile) => task('surveyTile', { survey, tile }, noiseBytes(survey, tile)));
  const meshes = await gatherMeshes(executor, surveys, ['mean', 'deviation'], () => wholeMesh(survey, Number.NaN));
  blankWideEmission(meshes);
  const clears = tiles.map((tile) => cropMesh(meshes.mean, cellsCovering(tile, cellSamples(survey))));
  const [mean, deviation] = [meshes.mean, meshes.deviation].map((mesh) => medianFilterMesh(mesh, WIDE_RADIUS));
  return tiles.map((tile, index) => {
    const around = growBox(clears[index].cells, 1);
    const first = (): FirstEstimate => ({ mean: cropMesh(mean, around), deviation: cropMesh(deviation, around) });
    return task('sumTile', () => ({ survey, tile, first: first(), clear: clears[index] }), noiseBytes(survey, tile));
  });
}

function poolWindows({ count, sum, squares, centres, limits }: CellSums, leastSamples: number): EstimatedNoise {
  const pooled = poolAcrossHoles([count, sum, squares, centres, limits], WIDE_RADIUS, leastSamples);
  const [samples, offsets, rms, background, clips] = pooled.map(({ values }) => values);
  for (let cell = 0; cell < rms.length; cell++) {
    const share = 1 / samples[cell];
    const offset = offsets[cell] * share;
    const variance = rms[cell] * share - offset * offset;
    background[cell] = background[cell] * share + offset;
    // A window whose samples are all equal still has the first estimate, which set its clip.
    rms[cell] =
      variance > 0 ? untruncate(Math.sqrt(variance), clips[cell] * share) : (clips[cell] * share) / CLIP_SIGMAS;
  }
  return { background: { ...count, values: background }, rms: { ...count, values: rms } };
}

/**
 * Sidelobes and ripples around a bright source are clipped away as if they were sources, and would then be found as
 * such. Unlike sources they also go negative, so the samples below the background show where the noise is really higher.
 * A negative source, or a cold pixel, has nothing positive to match it.
 */
function raiseNearArtefacts(
  { values: rms }: Mesh,
  { countBelow, squaresBelow, squaresAbove }: CellSums,
  leastSamples: number,
): void {
  const [samples, below, above] = [countBelow, squaresBelow, squaresAbove].map(
    (mesh) => poolMesh(mesh, NARROW_RADIUS).values,
  );
  for (let cell = 0; cell < rms.length; cell++) {
    if (samples[cell] < leastSamples) continue;
    const local = Math.sqrt(Math.min(below[cell], above[cell]) / samples[cell]);
    const share = (local / rms[cell] - LOCAL_EXCESS.from) / (LOCAL_EXCESS.to - LOCAL_EXCESS.from);
    if (share > 0) rms[cell] += Math.min(share, 1) * (local - rms[cell]);
  }
}
