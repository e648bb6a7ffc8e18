import type { Task } from '../../../../core/task.js';
import type { Box, Gaussian } from '../../../../numerics/geometry.js';
import { GAUSSIAN_REACH_SIGMAS } from '../../../../numerics/plane.js';
import { type Runs, runsInRows } from '../../../../numerics/regions.js';
import { createImage } from '../../formats/fits-image.js';
import { paintBytes } from '../budget.js';
import type { Field } from '../field.js';
import { byTile } from '../model.js';
import { noiseAround } from '../noise/noise-map.js';
import { task } from '../rounds.js';
import { strips, type TileSize } from '../survey.js';
import type { ImageRole, PaintJob } from './paint.js';

export interface Subject {
  /** Where the image has blanks. Without this, all of it is read. */
  blankTiles?: readonly Box[];
  islands?: Runs;
  model?: Iterable<Gaussian>;
}

/** Creates the images, and gives the tasks that fill them. */
export function paintImages(
  paths: Partial<Record<ImageRole, string>>,
  { survey: { raster }, noise, imageCards }: Field,
  { blankTiles, islands, model }: Subject,
  tileSize: TileSize,
): Task<undefined>[] {
  const targets: PaintJob['targets'] = Object.fromEntries(
    Object.entries(paths).map(([role, path]) => {
      const cards = role === 'mask' ? imageCards : { ...imageCards, BUNIT: 'Jy/beam' };
      return [
        role,
        createImage(path, raster.width, raster.height, role === 'mask' && imageCards.NAXIS !== 4 ? 8 : -32, cards),
      ];
    }),
  );
  if (Object.keys(targets).length === 0) return [];
  const boxes = strips(raster, tileSize);
  const gaussians = model && byTile(model, boxes, GAUSSIAN_REACH_SIGMAS);
  const blankRows = new Uint8Array(raster.height).fill(blankTiles ? 0 : 1);
  for (const { y0, y1 } of blankTiles ?? []) blankRows.fill(1, y0, y1);
  return boxes.map((strip, index) => {
    const job = (): PaintJob => ({
      strip,
      targets,
      noise: noiseAround(noise, strip),
      image: blankRows.subarray(strip.y0, strip.y1).includes(1) ? raster : undefined,
      islands: islands && runsInRows(islands, strip),
      gaussians: gaussians?.[index],
    });
    return task('paintStrip', job, paintBytes(raster, strip));
  });
}
