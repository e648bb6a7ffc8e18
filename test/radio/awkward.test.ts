// Skies and images that a sum of Gaussians on even noise does not describe.
import { median } from 'simple-statistics';
import { expect, test } from 'vitest';
import { findSources } from '../../src/radio.js';
import { imageLike, readPixels, readRows, series, simulate, simulateAndFind, totalFlux } from '../support/radio.js';

const NOISE_JY = 1e-4;
const BEAM_AREA_PX = 22.662;

/** Searches the sky with `paint(value, x, y)` applied to each pixel. */
async function findPainted(sky, paint, options = {}) {
  const { space, image } = await simulate({ sources: 0, ...sky });
  const { values, width } = readPixels(image);
  const painted = values.map((value, pixel) => paint(value, pixel % width, Math.floor(pixel / width)));
  const found = await findSources(space.write('painted.fits', imageLike(image, painted)), {
    out: space.path('found'),
    ...options,
  });
  const addedJy = painted.reduce((sum, value, pixel) => sum + value - values[pixel], 0) / BEAM_AREA_PX;
  return { ...found, addedJy, sources: readRows(found.outputs.sources) };
}

const softEdge = (insidePx) => 1 / (1 + Math.exp(-insidePx / 1.2));

test.each([
  [30, 400],
  [100, 700],
  [300, 1500],
])('a flat disc of radius %i has its flux in the island, and roughly in its Gaussians', async (radius, size) => {
  const { sources, addedJy } = await findPainted(
    { size },
    (value, x, y) => value + 30 * NOISE_JY * softEdge(radius - Math.hypot(x - size / 2, y - size / 2)),
  );
  expect(Math.abs(Math.max(...sources.map((row) => row.Isl_Total_flux)) / addedJy - 1)).toBeLessThan(0.02);
  expect(Math.abs(totalFlux(sources) / addedJy - 1)).toBeLessThan(0.1);
});

test.each([15, 40, 120])('a ring of radius %i is not fitted by a giant in its hollow', async (radius) => {
  const { sources, addedJy } = await findPainted(
    { size: 600 },
    (value, x, y) => value + 40 * NOISE_JY * Math.exp(-((Math.hypot(x - 300, y - 300) - radius) ** 2) / 18),
  );
  expect(Math.abs(totalFlux(sources) / addedJy - 1)).toBeLessThan(0.08);
});

test.each([
  ['a round rim of zeros', (value, x, y) => (Math.hypot(x - 256, y - 256) < 250 ? value : 0)],
  ['narrow strips of a large value at the sides', (value, x) => (x < 6 || x > 505 ? 1 : value)],
  ['half the image zero', (value, x) => (x < 256 ? value : 0)],
  ['every other row blank', (value, _, y) => (y % 2 ? Number.NaN : value)],
  ['a deep negative source', (value, x, y) => value - 0.1 * Math.exp(-((x - 200) ** 2 + (y - 200) ** 2) / 18)],
])('%s neither makes sources nor moves the noise', async (_, paint) => {
  const { metrics } = await findPainted({ size: 512 }, paint);
  expect(metrics.sources).toBe(0);
  expect(Math.abs(metrics.median_rms_jy / NOISE_JY - 1)).toBeLessThan(0.04);
});

test('a tiny blank image gives empty products', async () => {
  expect((await findPainted({ size: 8 }, () => Number.NaN)).metrics.sources).toBe(0);
});

test('a thin beam across the pixel grid gives each bright point one row', async () => {
  const sky = {
    size: 600,
    sources: 150,
    snr: [200, 2000],
    resolved_fraction: 0,
    beam_px: [8, 1.5],
    beam_angle_deg: 27,
  };
  const { score } = await simulateAndFind(sky);
  expect(score).toMatchObject({ completeness: 1, false_sources: 0 });
});

test('a forced position on a wide host measures only the point there', async () => {
  const points = series(9, (i) => ({ x: 260 + 40 * (i % 3), y: 265 + 40 * Math.floor(i / 3), snr: 3 }));
  const { space, image } = await simulate({
    size: 600,
    placed: [...points, { x: 300, y: 285, snr: 60, sigma_px: 50 }],
  });
  const positions = (await simulate({ size: 600, placed: points })).truth;
  const { outputs } = await findSources(image, { out: space.path('found'), positions });
  expect(Math.abs(median(readRows(outputs.forced).map((row) => row.Peak_flux)) / NOISE_JY - 3)).toBeLessThan(1.2);
});
