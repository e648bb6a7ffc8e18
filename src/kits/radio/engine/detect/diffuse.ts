import { runRound } from '../../../../core/task.js';
import { poolMesh } from '../../../../numerics/filters.js';
import { type Box, growBox } from '../../../../numerics/geometry.js';
import { cellsCovering, createMesh, type Mesh, meshAround, meshMedian } from '../../../../numerics/mesh.js';
import {
  countPixels,
  intersectRuns,
  mergeRuns,
  RUN_LENGTH,
  type Runs,
  seededRegions,
} from '../../../../numerics/regions.js';
import { rasterBox } from '../../formats/raster.js';
import { scaleBytes } from '../budget.js';
import { type NoiseMap, noiseAround } from '../noise/noise-map.js';
import { gatherMeshes, type Rounds, task } from '../rounds.js';
import { BLOCK_SAMPLES, latticeOf, latticeTiles, type Survey } from '../survey.js';
import { BORDER_SAMPLES, SCALE_SUMS, type ScaleJob, SPACINGS } from './scales.js';

/** A window about 90 beams wide, which measures the widest scale's noise to 9%. */
const WINDOW_RADIUS = 3;
/** What each step of smoothing leaves of white noise. A small image cannot show that it has less. */
const WHITE_NOISE_LEFT = [0.273, 0.452, 0.488];
/**
 * The skirt of a bright source is significant when smoothed, but would only swell its island. A Gaussian has this
 * share of its outline above 5 sigma from a peak of about 7 sigma up.
 */
const MOST_BRIGHT_SHARE = 0.08;

/** The faint, wide emission, as runs on the lattice in reading order. Two rounds: one for the noise of each scale. */
export async function findDiffuse(survey: Survey, noise: NoiseMap, { executor, tileSize }: Rounds): Promise<Runs> {
  const lattice = rasterBox(latticeOf(survey));
  const blocks = cellsCovering(lattice, BLOCK_SAMPLES);
  const reach = (tile: Box): Box => growBox(tile, BORDER_SAMPLES + BLOCK_SAMPLES);
  const tiles = latticeTiles(survey, tileSize, BORDER_SAMPLES);
  const jobOf = (tile: Box): ScaleJob => ({ survey, tile, noise: noiseAround(noise, reach(tile), survey.latticePx) });
  const summings = tiles.map((tile) => task('sumScalesTile', () => jobOf(tile), scaleBytes(survey, tile)));
  const scaleRms = poolScales(
    await gatherMeshes(executor, summings, SCALE_SUMS, () => createMesh(BLOCK_SAMPLES, blocks, 0)),
  );

  const searches = tiles.map((tile) => {
    const around = scaleRms.map((mesh) => meshAround(mesh, reach(tile)));
    return task('findDiffuseTile', () => ({ ...jobOf(tile), scaleRms: around }), scaleBytes(survey, tile));
  });
  const parts = await runRound(executor, searches);
  const [outlines, detected, bright] = (['outlines', 'detected', 'bright'] as const).map((name) =>
    mergeRuns(
      parts.map((part) => part[name]),
      lattice,
    ),
  );
  const faint = seededRegions(outlines).filter(
    ({ runs, pixelCount }) => countPixels(intersectRuns(bright, runs)) <= MOST_BRIGHT_SHARE * pixelCount,
  );
  for (const { runs } of faint) {
    const seeded = Number(intersectRuns(detected, runs).length > 0);
    for (let run = 0; run < runs.length; run += RUN_LENGTH) runs[run + 3] = seeded;
  }
  return mergeRuns(
    faint.map(({ runs }) => runs),
    lattice,
  );
}

/** The local figure only ever raises the noise, so its own scatter makes no false source. */
function poolScales(sums: Record<string, Mesh>): Mesh[] {
  let finerRms = 1;
  return SPACINGS.map((spacing, scale) => {
    const [count, rms] = [sums[`count${spacing}`], sums[`squares${spacing}`]].map((mesh) =>
      poolMesh(mesh, WINDOW_RADIUS),
    );
    for (let block = 0; block < rms.values.length; block++)
      rms.values[block] = Math.sqrt(rms.values[block] / count.values[block]);
    const usual = Math.max(meshMedian(rms) || 0, WHITE_NOISE_LEFT[scale] * finerRms);
    finerRms = usual;
    return { ...rms, values: rms.values.map((value) => Math.max(value || 0, usual)) };
  });
}
