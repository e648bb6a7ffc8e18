import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inlineExecutor } from '../../src/execute/inline.js';
import { find, sky } from '../../src/kits/radio/components.js';
import { radioKit } from '../../src/kits/radio/kit.js';
import { imageLike, readPixels, simulate } from '../support/radio.js';
import { workspace } from '../support/workspace.js';

/** Runs a component, and gives each task's allocation over its declaration. */
async function audit(component, parameters, context) {
  const shares = [];
  const executor = {
    async *map(tasks) {
      const round = [...tasks];
      let index = 0;
      yield* inlineExecutor([radioKit]).map(round, ({ allocatedBytes }) => {
        const { name, memoryBytes } = round[index++];
        shares.push({ name, share: allocatedBytes / memoryBytes });
      });
    },
  };
  mkdirSync(context.folder);
  const { run } = await component.load();
  const products = await run(component.parameters.parse(parameters), {
    seed: 1,
    signal: new AbortController().signal,
    executor,
    span: (_, work) => work(),
    ...context,
  });
  return { shares, ...products };
}

test.each([
  ['a crowd', { size: 1100, sources: 4000, snr: [20, 1000] }],
  ['a wide, thin image', { size: [9001, 70], beam_angle_deg: 20 }],
  ['a tall, thin image', { size: [9, 9001] }],
  ['a wide beam', { size: 1300, beam_px: [60, 30], sources: 9, snr: 300 }],
  ['a long filament', { size: 1300, placed: [{ x: 650, y: 650, snr: 300, sigma_px: [250, 4], angle_deg: 45 }] }],
])('on %s, no task allocates more than it declares', async (_, parameters) => {
  const space = workspace();
  const made = await audit(sky, parameters, { folder: space.path('sky') });
  const found = await audit(find, {}, { folder: space.path('found'), inputs: made.outputs });
  const shares = [...made.shares, ...found.shares];
  expect(new Set(shares.map(({ name }) => name)).size).toBe(8);
  expect(shares.filter(({ share }) => !(share > 0 && share <= 1))).toEqual([]);
});

test('nor with a cube, a supplied map, positions and every image', async () => {
  const { space, image, truth } = await simulate({
    size: 1100,
    sources: 300,
    placed: [{ x: 550, y: 550, snr: 100, sigma_px: 150 }],
    blanks: [{ x: [500, 501], y: [0, 1099] }],
  });
  const { values } = readPixels(image);
  const cube = space.write(
    'cube.fits',
    imageLike(
      image,
      Float32Array.from({ length: 2 * values.length }, (_, at) => values[at % values.length]),
    ),
  );
  const map = space.write('map.fits', imageLike(image, values.fill(1e-4)));
  const inputs = { image: cube, 'rms-map': map, positions: truth };
  const { shares } = await audit(
    find,
    { export: ['background', 'model', 'residual'] },
    { folder: space.path('found'), inputs },
  );
  expect(new Set(shares.map(({ name }) => name)).size).toBe(9);
  expect(shares.filter(({ share }) => !(share > 0 && share <= 1))).toEqual([]);
});

test('a budget that one task would exceed is refused with the amount it needs', async () => {
  const { space, image } = await simulate({ size: 1024 });
  const withMemory = (size) => space.cli(['radio', 'find', image, '--out', size, '--memory', size]);
  expect(await withMemory('1MiB')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/one surveyTile task needs \d+ MiB/),
  });
  expect((await withMemory('32MiB')).code).toBe(0);
});
