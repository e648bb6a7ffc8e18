import { type Box, boxArea, type Gaussian } from '../../../../numerics/geometry.js';
import { bytes, fillBytes, withScratch } from '../../../../numerics/memory.js';
import { addGaussians, blankLike, createPlane, subtractPlane } from '../../../../numerics/plane.js';
import { RUN_LENGTH, type Runs } from '../../../../numerics/regions.js';
import { type Raster, readWindow, writeRows, writeWindow } from '../../formats/raster.js';
import { type NoiseMap, noiseReader } from '../noise/noise-map.js';

export type ImageRole = 'rms' | 'mask' | 'background' | 'model' | 'residual';

export interface PaintJob {
  /** Whole rows. */
  strip: Box;
  targets: Partial<Record<ImageRole, Raster>>;
  noise: NoiseMap;
  /** Left out when neither its values nor its blanks are needed. */
  image?: Raster;
  islands?: Runs;
  gaussians?: Gaussian[];
}

/** Writes a strip of each target. All but the mask are NaN where the image is blank. */
export function paintStrip({ strip, targets, noise, image: raster, islands, gaussians = [] }: PaintJob): undefined {
  withScratch(() => {
    if (targets.mask && islands?.length)
      withScratch(() => writeRows(targets.mask as Raster, strip, drawRuns(islands, strip)));
    const image = raster && readWindow(raster, strip);
    const { rms, background } = noiseReader(noise, strip)(strip);
    const model = (targets.model || targets.residual) && addGaussians(createPlane(strip, 0), gaussians);
    for (const [target, plane] of [
      [targets.rms, rms],
      [targets.background, background],
      [targets.model, model],
    ] as const)
      if (target && plane) writeWindow(target, image ? blankLike(plane, image) : plane);
    if (targets.residual && image && model)
      writeWindow(targets.residual, subtractPlane(subtractPlane(image, background), model));
  });
}

function drawRuns(runs: Runs, strip: Box): Uint8Array {
  const mask = fillBytes(bytes(boxArea(strip)), 0);
  for (let run = 0; run < runs.length; run += RUN_LENGTH) {
    const rowStart = (runs[run] - strip.y0) * strip.x1;
    for (let x = runs[run + 1]; x < runs[run + 2]; x++) mask[rowStart + x] = 1;
  }
  return mask;
}
