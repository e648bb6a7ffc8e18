import { type Box, boxArea, type Gaussian } from '../../../../numerics/geometry.js';
import { bytes, fillBytes, withScratch } from '../../../../numerics/memory.js';
import { interpolator } from '../../../../numerics/mesh.js';
import { addGaussians, blankLike, createPlane, type Plane, subtractPlane } from '../../../../numerics/plane.js';
import { RUN_LENGTH, type Runs } from '../../../../numerics/regions.js';
import { type Raster, readWindow, writeRows, writeWindow } from '../../formats/raster.js';
import { type NoiseMap, rmsReader } from '../noise/noise-map.js';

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
    const image = raster && readWindow(raster, strip);
    const drawBackground = (): Plane => interpolator(noise.background)(strip);
    const drawModel = (): Plane => addGaussians(createPlane(strip, 0), gaussians);
    const write = (target: Raster | undefined, draw: () => Plane): void => {
      if (target) withScratch(() => writeWindow(target, image ? blankLike(draw(), image) : draw()));
    };
    write(targets.rms, () => rmsReader(noise.rms, strip)(strip));
    write(targets.background, drawBackground);
    write(targets.model, drawModel);
    if (image) write(targets.residual, () => subtractPlane(subtractPlane(image, drawBackground()), drawModel()));
    if (targets.mask && islands?.length) writeRows(targets.mask, strip, drawRuns(islands, strip));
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
