import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { withScratch } from '../../../numerics/memory.js';
import { readAtoms } from '../formats/atoms.js';
import { writeMrc } from '../formats/mrc.js';
import { densityOf, diameterOfA } from '../model/density.js';
import type { MapParameters } from './declarations.js';

export async function run({ pixel_a, box, b_factor }: MapParameters, { truth, folder }: Context): Promise<Products> {
  const atoms = await readAtoms(singlePath(truth, 'model'));
  const side = box ?? 16 * Math.ceil((1.3 * diameterOfA(atoms) + 4) / pixel_a / 16);
  return {
    truth: {
      map: withScratch(() => writeMrc(join(folder, 'map.mrc'), densityOf(atoms, side, pixel_a, b_factor), pixel_a)),
    },
  };
}
