import type { Box, Gaussian } from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { interpolator } from '../../../../numerics/mesh.js';
import { addGaussians, blankLike, createPlane, type Plane, subtractPlane } from '../../../../numerics/plane.js';
import type { Runs } from '../../../../numerics/regions.js';
import { writeMask } from '../../formats/mask.js';
import { type Raster, readWindow, writeWindow } from '../../formats/raster.js';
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
    if (targets.mask && islands) writeMask(targets.mask, strip, islands);
  });
}
