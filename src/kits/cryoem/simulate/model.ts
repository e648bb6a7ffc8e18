import { copyFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { expandVariables } from '../../../core/variables.js';
import { onUserPath } from '../../../io/files.js';
import { type Atom, readAtoms, writePdb } from '../formats/atoms.js';
import { diameterOfA } from '../model/density.js';
import { entryDownload, type ModelParameters } from './declarations.js';
import { generateProtein } from './protein.js';

const PLATINUM_CELL_A = 3.92;
const PLATINUM_B_A2 = 5;

/** A sphere cut from the face-centred cubic lattice, about an atom. */
function nanoparticle(diameterA: number): Atom[] {
  const reach = Math.floor(diameterA / PLATINUM_CELL_A);
  const steps = Array.from({ length: 2 * reach + 1 }, (_, index) => index - reach);
  return steps
    .flatMap((x) => steps.flatMap((y) => steps.map((z) => [x, y, z])))
    .filter(([x, y, z]) => (x + y + z) % 2 === 0 && Math.hypot(x, y, z) * PLATINUM_CELL_A <= diameterA)
    .map((place) => ({
      element: 'PT',
      position: place.map((step) => (step * PLATINUM_CELL_A) / 2),
      occupancy: 1,
      bFactorA2: PLATINUM_B_A2,
    }));
}

async function provide(
  parameters: ModelParameters,
  { folder, origins, env, seed, download }: Context,
): Promise<string> {
  const { file, pdb, nanoparticle_a, residues, symmetry } = parameters;
  if (pdb) return download(entryDownload(parameters), { folder });
  if (!file)
    return writePdb(
      join(folder, 'model.pdb'),
      nanoparticle_a ? nanoparticle(nanoparticle_a) : generateProtein(residues, symmetry, seed),
    );
  const source = resolve(origins.file ?? '.', expandVariables(file, env));
  const copy = join(folder, basename(source));
  onUserPath(source, () => copyFileSync(source, copy));
  return copy;
}

export async function run(parameters: ModelParameters, context: Context): Promise<Products> {
  const model = await provide(parameters, context);
  return { truth: { model }, metrics: { model_diameter_a: diameterOfA(await readAtoms(model)) } };
}
