import { tmpdir } from 'node:os';
import { listPaths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { measured } from '../../../core/metric.js';
import { readAxes } from '../formats/fits-axes.js';
import { toRaster } from '../formats/fits-image.js';
import { Islands, readMask } from '../formats/mask.js';
import { withUnpacking } from '../formats/unpack.js';
import { speckled, writeRuns } from './spoil-maps.js';

const SPOILED_SIZE = { width: 512, height: 512 };

/** One mask of nothing but specks stands for each of the negated ones. */
export async function spoil(_control: string, _: object, { inputs, folder }: Context): Promise<Record<string, string>> {
  const path = writeRuns(folder, SPOILED_SIZE, speckled(new Int32Array(), SPOILED_SIZE));
  return Object.fromEntries(listPaths(inputs['negated-mask']).map((_path, index) => [index, path]));
}

export function run(_: object, context: Context): Promise<Products> {
  const [originals, negated] = [listPaths(context.inputs.mask), listPaths(context.inputs['negated-mask'])];
  if (originals.length !== negated.length)
    throw new InputError(`there are ${originals.length} masks, but ${negated.length} of negated images`);
  if (originals.some((path) => negated.includes(path)))
    throw new InputError('one mask is given for both the image and its negative; choose each with "in"');
  return withUnpacking({ ...context, folder: tmpdir() }, async (findPlainImage) => {
    const countIslands = async (paths: readonly string[]): Promise<number> => {
      let count = 0;
      for (const path of paths) {
        const hdu = await findPlainImage(path);
        count += new Islands(readMask(toRaster(hdu, readAxes(hdu).sky), path)).count;
      }
      return count;
    };
    const [original_islands, false_islands] = [await countIslands(originals), await countIslands(negated)];
    const false_island_share = measured(false_islands / original_islands, 'the image itself has no island');
    return {
      metrics: { original_islands, false_islands, false_island_share },
      totals: { false_island_share: original_islands },
    };
  });
}
