import { runRound } from '../../../../core/task.js';
import type { Box } from '../../../../numerics/geometry.js';
import { cellsCovering } from '../../../../numerics/mesh.js';
import {
  dropSeedless,
  mergeRuns,
  type Region,
  type Runs,
  runsInRows,
  seededRegions,
} from '../../../../numerics/regions.js';
import { rasterBox } from '../../formats/raster.js';
import { detectBytes } from '../budget.js';
import { type NoiseMap, noiseAround } from '../noise/noise-map.js';
import { type Rounds, task } from '../rounds.js';
import { type Survey, tilesOf } from '../survey.js';
import type { DetectJob } from './detect.js';

export interface Islands {
  /** In the order of their ids. */
  regions: Region[];
  /** All their runs, in reading order. */
  runs: Runs;
  /** Tiles in which the image has blanks. */
  blankTiles: Box[];
}

/** Islands are numbered upwards through columns this wide, so that consecutive ones lie close together. */
const COLUMN_PX = 6144;

/** Joins the runs of all tiles, so an island of any size is whole. */
export async function findIslands(survey: Survey, noise: NoiseMap, diffuse: Runs, rounds: Rounds): Promise<Islands> {
  const [image, tiles] = [rasterBox(survey.raster), tilesOf(survey.raster, rounds.tileSize)];
  const detections = await runRound(
    rounds.executor,
    tiles.map((tile) => {
      const job = (): DetectJob => ({
        survey,
        tile,
        noise: noiseAround(noise, tile),
        diffuse: runsInRows(diffuse, cellsCovering(tile, survey.latticePx)),
      });
      return task('detectTile', job, detectBytes(survey, tile));
    }),
  );
  const joined = mergeRuns(
    detections.map((detection) => detection.runs),
    image,
  );
  const runs = dropSeedless(joined, undefined, survey.leastIslandPixels);
  const columnPx = Math.ceil(image.x1 / Math.ceil(image.x1 / COLUMN_PX));
  const columns: Region[][] = [];
  for (const region of seededRegions(runs)) {
    const column = Math.floor(region.box.x0 / columnPx);
    columns[column] ??= [];
    columns[column].push(region);
  }
  return {
    regions: columns.flat(),
    runs,
    blankTiles: tiles.filter((_, index) => detections[index].hasBlanks),
  };
}
