import { readFileSync } from 'node:fs';
import { readSkyModel } from '../../src/kits/radio/formats/sky-model.js';

/** Each component's cells by column, in the order of their names. */
export function readComponents(path) {
  const model = readSkyModel(path);
  return model.raDeg
    .map((ra, row) => {
      const cells = model.cellsOf(row);
      const own = Object.fromEntries(
        model.columns.map(({ key, fallback }, place) => [key, cells.text(place) || fallback]),
      );
      return { ...own, raDeg: (ra + 360) % 360, decDeg: model.decDeg[row] };
    })
    .sort((a, b) => a.name.localeCompare(b.name));
}

export function patchesByName(path) {
  return Object.fromEntries(readComponents(path).map(({ name, patch }) => [name, patch]));
}

export function patchRows(path) {
  const rows = readFileSync(path, 'utf8').matchAll(/^ *, *, *(\w+), *(\S+), *(\S+)$/gm);
  return Object.fromEntries(Array.from(rows, ([, name, ra, dec]) => [name, [ra, dec]]));
}

/** The bytes of NumPy's file for these rows. */
export function npy(rows) {
  const header = `${`{'descr': '<f8', 'fortran_order': False, 'shape': (${rows.length}, 2), }`.padEnd(117)}\n`;
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1'),
    Buffer.from(Float64Array.from(rows.flat()).buffer),
  ]);
}
