import { type Box, boxArea, encloseBoxes } from '../../../../numerics/geometry.js';
import { concatenateRuns, type Region, type Runs } from '../../../../numerics/regions.js';
import { gaussianArea } from '../../model/beam.js';
import { patchBox } from '../fit/patch.js';
import { isWide } from '../fit/wide-island.js';
import type { Survey } from '../survey.js';

/** Consecutive islands that one small window covers, or a single large one. */
export interface Batch {
  firstId: number;
  islands: Region[];
  /** Covers their patches. */
  window: Box;
  /** Large islands are fitted first, because their skirts lie under others. */
  isLarge: boolean;
}

/** Two arrays cross threads far faster than many objects. */
export interface PackedIslands {
  runs: Runs;
  /** For each island: its box, its number of pixels, and where its runs end. */
  records: Int32Array;
}

const RECORD = 6;
const LARGE_BEAMS = 120;
const WINDOW_PIXELS = 3 << 18;
/** Keeps the tasks of a crowded field short enough to share out evenly. */
const ISLAND_PIXELS = 8192;

export function batchIslands(islands: readonly Region[], survey: Survey): Batch[] {
  const largePixels = LARGE_BEAMS * Math.max(1, gaussianArea(survey.beam));
  const isLarge = (island: Region): boolean => island.pixelCount > largePixels || isWide(island, survey);
  const batches: Batch[] = [];
  for (let firstId = 0, end = 1; firstId < islands.length; firstId = end++) {
    let { pixelCount } = islands[firstId];
    let window = patchBox(islands[firstId], survey);
    const large = isLarge(islands[firstId]);
    for (; !large && end < islands.length && !isLarge(islands[end]); end++) {
      const larger = encloseBoxes(window, patchBox(islands[end], survey));
      pixelCount += islands[end].pixelCount;
      if (boxArea(larger) > WINDOW_PIXELS || pixelCount > ISLAND_PIXELS) break;
      window = larger;
    }
    batches.push({ firstId, window, isLarge: large, islands: islands.slice(firstId, end) });
  }
  return batches;
}

export function packIslands(islands: readonly Region[]): PackedIslands {
  const records = new Int32Array(RECORD * islands.length);
  let [first, end] = [0, 0];
  for (const { box, pixelCount, runs } of islands) {
    end += runs.length;
    records.set([box.x0, box.y0, box.x1, box.y1, pixelCount, end], first);
    first += RECORD;
  }
  return { runs: concatenateRuns(islands.map(({ runs }) => runs)), records };
}

export function unpackIslands({ runs, records }: PackedIslands): Region[] {
  const islands: Region[] = [];
  for (let first = 0; first < records.length; first += RECORD) {
    islands.push({
      runs: runs.subarray(first && records[first - 1], records[first + 5]),
      box: { x0: records[first], y0: records[first + 1], x1: records[first + 2], y1: records[first + 3] },
      pixelCount: records[first + 4],
    });
  }
  return islands;
}
