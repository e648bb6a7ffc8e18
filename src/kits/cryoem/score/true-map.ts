// The truth, from a model or a map, on a result's own grid.
import { filterRadially, forward, inverse } from '../../../numerics/fourier.js';
import { borderMean, cubeOf, type Grid, resample, taper } from '../../../numerics/grids.js';
import { withScratch } from '../../../numerics/memory.js';
import { IDENTITY, scaled } from '../../../numerics/rotations.js';
import { readAtoms } from '../formats/atoms.js';
import { peek } from '../formats/items.js';
import { type MrcFile, requireMap, withMrc } from '../formats/mrc.js';
import { densityOf } from '../model/density.js';

export async function isMap(path: string): Promise<boolean> {
  return (await peek(path)).slice(0, 1024).includes('\0');
}

/** A given pixel size corrects the result's header, and so that of a truth which has the same, or none. */
export function truePixelA(truth: MrcFile, result: MrcFile, givenPixelA?: number): number {
  const [stated] = truth.header.voxelA;
  return requireMap(truth, stated === result.header.voxelA[0] || !stated ? givenPixelA : undefined);
}

function regridded(file: MrcFile, scale: number, side: number): Grid {
  const map = file.readVolume();
  if (Math.abs(scale - 1) * side < 0.01 && map.size[0] === side) return map;
  if (scale > 1.01)
    withScratch(() => {
      const spectrum = forward(map);
      filterRadially(spectrum, (frequency) => taper(frequency * scale, 0.45, 0.52));
      inverse(spectrum, map);
    });
  return resample(map, cubeOf(side), scaled(IDENTITY, scale), [0, 0, 0], borderMean(map));
}

/** `work` gets a function that makes it in kernel memory. */
export async function withTrueMap<Result>(
  path: string,
  result: MrcFile,
  givenPixelA: number | undefined,
  work: (make: () => Grid) => Result,
): Promise<Result> {
  const [pixelA, [side]] = [requireMap(result, givenPixelA), result.size];
  if (await isMap(path))
    return withMrc([path], ([file]) =>
      withScratch(() => work(() => regridded(file, pixelA / truePixelA(file, result, givenPixelA), side))),
    );
  const atoms = await readAtoms(path);
  return withScratch(() => work(() => densityOf(atoms, side, pixelA)));
}
