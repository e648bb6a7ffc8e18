import { expect, test } from 'vitest';
import { readAtoms } from '../../src/kits/cryoem/formats/atoms.js';
import { densityOf, diameterOfA } from '../../src/kits/cryoem/model/density.js';
import { MIRROR } from '../../src/kits/cryoem/model/euler.js';
import { operatorsOf } from '../../src/kits/cryoem/model/symmetry.js';
import { findGenerators } from '../../src/kits/cryoem/score/docking/axes.js';
import { dock } from '../../src/kits/cryoem/score/docking/search.js';
import { generateProtein } from '../../src/kits/cryoem/simulate/protein.js';
import { filterRadially, forward, inverse } from '../../src/numerics/fourier.js';
import { addNoise, covariance, resample, taper } from '../../src/numerics/grids.js';
import { withScratch } from '../../src/numerics/memory.js';
import { seededUniform } from '../../src/numerics/random.js';
import {
  angleBetweenDeg,
  apply,
  determinant,
  distance,
  IDENTITY,
  product,
  randomRotation,
  scaled,
  transposed,
} from '../../src/numerics/rotations.js';
import { dataFile } from '../support/cryoem.js';
import { testWithData } from '../support/workspace.js';

const TRIALS = Number(process.env.DOCKING_TRIALS ?? 100);
const SIDE = 48;
const turned = (atoms, matrix) => atoms.map((atom) => ({ ...atom, position: apply(matrix, atom.position) }));

testWithData.each([
  ['6vxx.cif.gz', 'C3'],
  ['1jyx_rewritten.pdb.gz', 'D2'],
  ['3enl.pdb.gz', 'C1'],
])('%s docks from any rotation, shift and hand at an SNR of 1', { timeout: 600_000 }, async (name, group) => {
  const atoms = await readAtoms(dataFile(`models/${name}`));
  const [diameterPx, uniform] = [SIDE / 1.5, seededUniform(1, name)];
  const pixelA = diameterOfA(atoms) / diameterPx;
  withScratch(() => {
    const truth = densityOf(atoms, SIDE, pixelA);
    const operators = operatorsOf(findGenerators(truth, diameterPx, group, name));
    for (let trial = 0; trial < TRIALS; trial++)
      withScratch(() => {
        const matrix = product(randomRotation(uniform), trial % 2 ? MIRROR : IDENTITY);
        const shift = [0, 1, 2].map(() => uniform(-SIDE / 6, SIDE / 6));
        const map = resample(
          densityOf(turned(atoms, transposed(matrix)), SIDE, pixelA),
          truth.size,
          IDENTITY,
          scaled(shift, -1),
          0,
        );
        addNoise(map.data, Math.sqrt(covariance(map.data, map.data)), [1, 2], trial);
        const found = dock(truth, map, diameterPx);
        expect([found.isTie, determinant(found.matrix) < 0], `trial ${trial}`).toEqual([false, trial % 2 === 1]);
        expect(
          Math.min(...operators.map((each) => angleBetweenDeg(product(each, found.matrix), matrix))),
          `trial ${trial}`,
        ).toBeLessThan(1);
        expect(distance(found.shiftPx, shift), `trial ${trial}`).toBeLessThan(0.3);
      });
  });
});

testWithData("ubiquitin's hand is known from a sharp map, and is a tie at 20 Å", async () => {
  const atoms = await readAtoms(dataFile('models/1ubi.pdb.gz'));
  withScratch(() => {
    const [truth, map] = [IDENTITY, MIRROR].map((matrix) => densityOf(turned(atoms, matrix), 64, 1.2));
    const sharp = dock(truth, map, 40 / 1.2);
    expect([sharp.isTie, Math.sign(determinant(sharp.matrix))]).toEqual([false, -1]);
    const spectrum = forward(map);
    filterRadially(spectrum, (frequency) => taper(frequency / 1.2, 1 / 24, 1 / 20));
    expect(dock(truth, inverse(spectrum), 40 / 1.2).isTie).toBe(true);
  });
});

test.each([
  ['C5', 5],
  ['D3', 6],
  ['T', 12],
  ['O', 24],
  ['I', 60],
])('the %s axes of a turned model are found', (group, order) => {
  const matrix = randomRotation(seededUniform(2, group));
  const atoms = turned(generateProtein(60, group, 1), matrix);
  withScratch(() => {
    const map = densityOf(atoms, SIDE, diameterOfA(atoms) / 34);
    const operators = operatorsOf(findGenerators(map, 34, group, ''));
    expect(operators).toHaveLength(order);
    // Each takes the first atom to its copy in another subunit.
    for (const operator of operators)
      expect(
        Math.min(...atoms.map(({ position }) => distance(position, apply(operator, atoms[0].position)))),
      ).toBeLessThan(0.4);
    expect(() => findGenerators(map, 34, 'C7', 'it')).toThrow('it: it does not have the symmetry C7');
  });
});
