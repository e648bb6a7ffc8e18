import { mkdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { inlineExecutor } from '../../src/execute/inline.js';
import { taskEntry } from '../../src/execute/local.js';
import { ThreadExecutor } from '../../src/execute/threads.js';
import { run as find } from '../../src/kits/radio/engine/find.js';
import { radioKit } from '../../src/kits/radio/kit.js';
import { findParameters } from '../../src/kits/radio/parameters.js';
import { EXPORTED_ROLES } from '../../src/kits/radio/products.js';
import { findSources } from '../../src/radio.js';
import { imageLike, readPixels, readRows, simulate } from '../support/radio.js';

/** Points, a bright filament, a wide source, faint emission that joins two points, and blanks through them. */
const SKY = {
  size: [701, 533],
  sources: 150,
  snr: [3, 60],
  placed: [
    { x: 300, y: 250, snr: 60, sigma_px: [70, 6], angle_deg: 40 },
    { x: 520, y: 150, snr: 30, sigma_px: 28 },
    { x: 120, y: 420, snr: 2, sigma_px: 18 },
    { x: 105, y: 420, snr: 12 },
    { x: 135, y: 420, snr: 12 },
  ],
  blanks: [
    { x: [650, 700], y: [0, 99] },
    { x: [318, 321], y: [0, 532] },
    { x: [0, 700], y: [239, 240] },
  ],
};

let sky;
let runs = 0;
beforeAll(async () => {
  sky = await simulate(SKY);
});
const search = (options, image = sky.image) =>
  findSources(image, { out: sky.space.path(`run-${runs++}`), threads: 1, ...options });
const sigmas = (min, max) => fc.integer({ min: 10 * min, max: 10 * max }).map((tenths) => tenths / 10);

test('with the noise fixed, a higher threshold adds no mask pixel, and a higher detection threshold no island', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom('continuum', 'compact'),
      sigmas(2, 4),
      sigmas(0, 3),
      sigmas(0, 3),
      sigmas(0, 10),
      async (profile, island, gap, islandRise, detectionRise) => {
        const base = { profile, noise_jy: 1e-4, island_sigma: island, detection_sigma: island + gap };
        const low = await search(base);
        const higherDetection = await search({ ...base, detection_sigma: island + gap + detectionRise });
        const higherIsland = await search({ ...base, island_sigma: island + Math.min(gap, islandRise) });
        const before = readPixels(low.outputs.mask).values;
        for (const { outputs } of [higherDetection, higherIsland])
          expect(readPixels(outputs.mask).values.some((value, pixel) => value > before[pixel])).toBe(false);
        expect(higherDetection.metrics.islands).toBeLessThanOrEqual(low.metrics.islands);
      },
    ),
    { numRuns: 6 },
  ));

async function expectScaling(image, factors, tolerance) {
  const [{ values }, plain] = [readPixels(image), readRows((await search({}, image)).outputs.sources)];
  await fc.assert(
    fc.asyncProperty(factors, async (factor) => {
      const path = sky.space.write(
        `scaled-${runs}.fits`,
        imageLike(
          image,
          values.map((value) => value * factor),
        ),
      );
      const scaled = readRows((await search({}, path)).outputs.sources);
      expect(scaled).toHaveLength(plain.length);
      const errors = scaled.map((row, index) => Math.abs(row.Total_flux / factor / plain[index].Total_flux - 1));
      expect(Math.max(...errors)).toBeLessThanOrEqual(tolerance);
    }),
    { numRuns: 4 },
  );
}

test('scaling the image scales the fluxes', async () => {
  await expectScaling(
    (await simulate({ size: 700, sources: 300 })).image,
    sigmas(-6, 9).map((power) => 10 ** power),
    1e-3,
  );
  // Rounding can tip which of two equally good sets of Gaussians a tangled island gets. A power of two rounds nothing.
  await expectScaling(
    sky.image,
    fc.integer({ min: -20, max: 30 }).map((power) => 2 ** power),
    0,
  );
});

test.each([
  [
    [5, 4],
    [16, 100, 333],
  ],
  [[7.3, 5.6], [90]],
  [[2, 2], [150]],
])('with a beam of %j, neither tile size nor threads change a byte', async (beam_px, widths) => {
  const { space, image, truth } = await simulate({ ...SKY, beam_px });
  const threads = new ThreadExecutor([radioKit], { workerFile: taskEntry(), threads: 3, worthwhileMs: 0 });
  const products = async (name, executor, tile) => {
    mkdirSync(space.path(name));
    const inputs = { image, positions: truth, 'flat-image': image };
    const { outputs } = await find(
      findParameters.parse({ export: Object.keys(EXPORTED_ROLES) }),
      { inputs, folder: space.path(name), executor, span: (_, work) => work() },
      tile,
    );
    return Object.entries(outputs).map(([role, path]) => ({ role, bytes: readFileSync(path) }));
  };
  const whole = await products('whole', inlineExecutor([radioKit]));
  expect(whole).toHaveLength(17);
  for (const widthPx of widths) {
    const tiled = await products(`tiled-${widthPx}`, threads, { widthPx, pixels: 2000 });
    expect(tiled.filter(({ bytes }, file) => !bytes.equals(whole[file].bytes)).map(({ role }) => role)).toEqual([]);
  }
  await threads.close();
});
