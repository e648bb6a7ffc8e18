import { singlePath } from '../../../core/artifact.js';
import type { Context } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { withScratch } from '../../../numerics/memory.js';
import { IDENTITY, type Matrix3 } from '../../../numerics/rotations.js';
import { readAtoms } from '../formats/atoms.js';
import { requireMap, withMrc } from '../formats/mrc.js';
import { densityOf, diameterOfA } from '../model/density.js';
import { operatorsOf, standardGenerators } from '../model/symmetry.js';
import { findGenerators } from './docking/axes.js';
import { locateParticle, recentred } from './docking/locate.js';

const SIDE = 48;
const FILLED_SHARE = 0.7;

/** The point group as it lies in the true model or map. */
export async function trueOperators(group: string, { truth }: Context): Promise<Matrix3[]> {
  if (group === 'C1') return [IDENTITY];
  if (truth.model) {
    const path = singlePath(truth, 'model');
    const atoms = await readAtoms(path);
    const pixelA = (diameterOfA(atoms) + 2) / (FILLED_SHARE * SIDE);
    return operatorsOf(
      withScratch(() => findGenerators(densityOf(atoms, SIDE, pixelA), FILLED_SHARE * SIDE, group, path)),
    );
  }
  if (!truth.map) return operatorsOf(standardGenerators(group));
  return withMrc([singlePath(truth, 'map')], ([file]) => {
    requireMap(file, 1);
    return withScratch(() => {
      const map = file.readVolume();
      const { centrePx, diameterPx } = locateParticle(map);
      if (!(diameterPx > 0)) throw new InputError(`${file.name}: it shows no particle`);
      return operatorsOf(findGenerators(recentred(map, centrePx), diameterPx, group, file.name));
    });
  });
}
