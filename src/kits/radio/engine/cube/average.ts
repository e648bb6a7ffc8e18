import { blurPlane, blurReachPx } from '../../../../numerics/blur.js';
import { type Box, type Covariance, growBox } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import {
  addScaledPlane,
  addWhereValid,
  blankLike,
  createPlane,
  cropPlane,
  dividePlane,
  type Plane,
} from '../../../../numerics/plane.js';
import { type Raster, readWindow, writeWindow } from '../../formats/raster.js';

export interface WeightedPlane {
  raster: Raster;
  weight: number;
  /** What turns its beam into the common one, and how many times larger that is. */
  blur: Covariance;
  beamRatio: number;
}

export interface AverageJob {
  tile: Box;
  planes: WeightedPlane[];
  target: Raster;
}

/** Writes the weighted mean of the planes in which each pixel is not blank. */
export function averageTile({ tile, planes, target }: AverageJob): void {
  withScratch(() => {
    const [sums, totals] = [createPlane(tile, 0), createPlane(tile, 0)];
    for (const plane of planes) withScratch(() => addWhereValid(sums, totals, readBlurred(plane, tile), plane.weight));
    writeWindow(target, dividePlane(sums, totals));
  });
}

/** Blanks and edges take no part, and so neither spread nor dim their neighbours. */
function readBlurred({ raster, blur, beamRatio }: WeightedPlane, tile: Box): Plane {
  const reachPx = blurReachPx(blur);
  const image = readWindow(raster, growBox(tile, reachPx));
  if (reachPx === 0) return image;
  const [values, valid] = [createPlane(image.box, 0), createPlane(image.box, 0)];
  addWhereValid(values, valid, image, 1);
  const blurred = dividePlane(blurPlane(values, blur, tile), blurPlane(valid, blur, tile));
  return blankLike(addScaledPlane(createPlane(tile, 0), blurred, beamRatio), cropPlane(image, tile));
}
