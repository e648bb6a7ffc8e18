import { type Box, boxArea, encloseBoxes } from '../../../numerics/geometry.js';
import { labelRuns, mergeRuns, type Region, type Runs } from '../../../numerics/regions.js';
import type { Survey } from './survey.js';

export interface Island extends Region {
  id: number;
}

/** Islands are numbered upwards through columns this wide, so that consecutive ones lie close together. */
const COLUMN_PX = 4096;
const BATCH_WINDOW_PIXELS = 1 << 19;
/** Keeps the tasks of a crowded field short enough to share out evenly. */
const BATCH_ISLAND_PIXELS = 8192;

/** Joins the runs of all tiles, so an island of any size is whole. */
export function joinIslands(tileRuns: readonly Runs[], { leastIslandPixels }: Survey): Island[] {
  const column = ({ box }: Region): number => Math.floor(box.x0 / COLUMN_PX);
  return labelRuns(mergeRuns(tileRuns), ({ seeded, pixelCount }) => seeded && pixelCount >= leastIslandPixels)
    .sort((a, b) => column(a) - column(b))
    .map((region, id) => ({ ...region, id }));
}

export interface Batch {
  islands: Island[];
  box: Box;
  pixelCount: number;
}

/** Groups consecutive islands that one small window covers. */
export function batchIslands(islands: readonly Island[]): Batch[] {
  const batches: Batch[] = [];
  for (const island of islands) {
    const last = batches.at(-1);
    const box = last ? encloseBoxes(last.box, island.box) : island.box;
    if (last && boxArea(box) <= BATCH_WINDOW_PIXELS && last.pixelCount + island.pixelCount <= BATCH_ISLAND_PIXELS) {
      last.islands.push(island);
      last.box = box;
      last.pixelCount += island.pixelCount;
    } else {
      batches.push({ islands: [island], box: island.box, pixelCount: island.pixelCount });
    }
  }
  return batches;
}

/** For each tile of a regular grid, the runs of the islands whose boxes overlap it. */
export function runsByTile(islands: readonly Island[], tiles: readonly Box[]): Runs[][] {
  const { x1: width, y1: height } = tiles[0];
  const columns = tiles.filter(({ y0 }) => y0 === 0).length;
  const byTile = tiles.map((): Runs[] => []);
  for (const { box, runs } of islands) {
    for (let row = Math.floor(box.y0 / height); row * height < box.y1; row++) {
      for (let column = Math.floor(box.x0 / width); column * width < box.x1; column++)
        byTile[row * columns + column].push(runs);
    }
  }
  return byTile;
}
