import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { type Metrics, measured } from '../../../core/metric.js';
import { floats, withScratch } from '../../../numerics/memory.js';
import { readAtoms } from '../formats/atoms.js';
import { NUMPY_SIGNATURE } from '../formats/cryosparc.js';
import { peek, readItems } from '../formats/items.js';
import { type MrcFile, Tally, withMrc } from '../formats/mrc.js';
import { readStar } from '../formats/star.js';
import { centroidOf, diameterOfA } from '../model/density.js';
import { isMap } from './true-map.js';

function byAxis(name: (axis: string) => string, values: readonly number[]): Record<string, number> {
  return Object.fromEntries(values.map((value, axis) => [name('xyz'[axis]), value]));
}

function describeMrc(file: MrcFile): Metrics {
  const [{ stored, mode, voxelA }, tally] = [file.header, new Tally()];
  withScratch(() => {
    const section = floats(stored[0] * stored[1]);
    for (let index = 0; index < stored[2]; index++) tally.add(file.readStored(index, section));
  });
  const sizes = Object.entries(byAxis((axis) => `voxel_${axis}_a`, voxelA)).map(([name, size]) => [
    name,
    measured(size || Number.NaN, 'it is not stated'),
  ]);
  return { ...byAxis((axis) => `size_${axis}`, file.size), mode, ...Object.fromEntries(sizes), ...tally.statistics };
}

async function describe(path: string): Promise<Metrics> {
  const head = await peek(path);
  if (!head.startsWith(NUMPY_SIGNATURE) && (await isMap(path))) return withMrc([path], ([file]) => describeMrc(file));
  if (/\.(pdb|ent|cif|mmcif)\d?(\.gz)?$/i.test(path)) {
    const atoms = await readAtoms(path);
    return {
      atoms: atoms.length,
      ...byAxis((axis) => `centroid_${axis}_a`, centroidOf(atoms)),
      diameter_a: diameterOfA(atoms),
    };
  }
  if (!/\.star(\.gz)?$/i.test(path)) return { rows: (await readItems(path)).length };
  const tables = (await readStar(path)).map(
    ({ block, labels, rows }) => [`data_${block}`, labels.length, rows.length] as const,
  );
  return Object.fromEntries(
    tables.flatMap(([name, labels, rows]) => [
      [`${name}.labels`, labels],
      [`${name}.rows`, rows],
    ]),
  );
}

export async function run(_: unknown, { inputs }: Context): Promise<Products> {
  return { metrics: await describe(singlePath(inputs, 'file')) };
}
