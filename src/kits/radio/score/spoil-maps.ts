import { join } from 'node:path';
import type { Context } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { withScratch } from '../../../numerics/memory.js';
import { countPixels, RUN_LENGTH, type Runs, uniteRuns } from '../../../numerics/regions.js';
import { createImage } from '../formats/fits-image.js';
import { writeWholeMask } from '../formats/mask.js';
import { type Raster, readWindow, stripsOf, writeWindow } from '../formats/raster.js';
import { withScene } from './scene.js';

const RMS_FACTOR = 1.5;
const LEAST_SPECKS = 1000;

type Size = Pick<Raster, 'width' | 'height'>;

export function writeRuns(folder: string, { width, height }: Size, runs: Runs): string {
  const raster = createImage(join(folder, 'spoiled.fits'), width, height, 8, {});
  writeWholeMask(raster, runs);
  return raster.path;
}

/** About as many lone pixels as the mask had. */
export function speckled(runs: Runs, { width, height }: Size): Runs {
  const step = Math.max(2, Math.floor(Math.sqrt((width * height) / Math.max(LEAST_SPECKS, countPixels(runs)))));
  const specks: number[] = [];
  for (let y = 0; y < height; y += step) for (let x = 0; x < width; x += step) specks.push(y, x, x + 1, 1);
  return uniteRuns(runs, Int32Array.from(specks));
}

export function spoil(control: string, _: object, context: Context): Promise<string> {
  return withScene(context, ({ sky: { raster }, found: { mask, rms } }) => {
    if (mask && control === 'speckle-mask') return writeRuns(context.folder, raster, speckled(mask, raster));
    if (mask && control === 'halve-mask')
      return writeRuns(
        context.folder,
        raster,
        mask.filter((_value, index) => mask[index - (index % RUN_LENGTH)] % 2),
      );
    if (!rms || control.endsWith('mask')) throw new InputError(`the finder gave nothing that ${control} could spoil`);
    const factor = control === 'raise-rms' ? RMS_FACTOR : 1 / RMS_FACTOR;
    const scaled = { ...rms, scale: rms.scale * factor, zero: rms.zero * factor };
    const target = createImage(join(context.folder, 'spoiled.fits'), rms.width, rms.height, -32, { BUNIT: 'Jy/beam' });
    for (const strip of stripsOf(rms)) withScratch(() => writeWindow(target, readWindow(scaled, strip)));
    return target.path;
  });
}
