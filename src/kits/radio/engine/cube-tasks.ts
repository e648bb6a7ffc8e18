import type { Box } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import { addWhereValid, createPlane, dividePlane } from '../../../numerics/plane.js';
import { type Raster, readWindow, writeWindow } from '../formats/raster.js';

export interface AverageJob {
  strip: Box;
  planes: { raster: Raster; weight: number }[];
  target: Raster;
}

/** Writes the weighted mean of the planes in which each pixel is not blank. */
export function averageStrip({ strip, planes, target }: AverageJob): void {
  withScratch(() => {
    const [sums, totals] = [createPlane(strip, 0), createPlane(strip, 0)];
    for (const { raster, weight } of planes)
      withScratch(() => addWhereValid(sums, totals, readWindow(raster, strip), weight));
    writeWindow(target, dividePlane(sums, totals));
  });
}
