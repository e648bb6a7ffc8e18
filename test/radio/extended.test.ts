import { median } from 'simple-statistics';
import { expect, test } from 'vitest';
import { findSources } from '../../src/radio.js';
import { EXTENDED_SKIES, maskQuality } from '../support/extended-skies.js';
import {
  imageLike,
  readDiagnostics,
  readPixels,
  readRows,
  series,
  simulate,
  simulateAndFind,
  totalFlux,
  width,
} from '../support/radio.js';

test.each(Object.entries(EXTENDED_SKIES))(
  '%s: the mask is nearly ideal, and flux and noise are right',
  async (_, sky) => {
    for (const seed of [1, 2]) {
      const { outputs, metrics, truth, gaussians } = await simulateAndFind({ ...sky, seed });
      const { coverage, precision } = await maskQuality({ ...sky, seed }, outputs.mask);
      expect(coverage).toBeGreaterThan(0.9);
      expect(precision).toBeGreaterThan(0.85);
      expect(Math.abs(totalFlux(gaussians) / totalFlux(truth) - 1)).toBeLessThan(0.05);
      expect(Math.abs(metrics.median_rms_jy / 1e-4 - 1)).toBeLessThan(0.015);
    }
  },
);

test('a source wider than a piece keeps its flux and the points on it, and its skirt makes no false ones', async () => {
  const placed = [{ x: 900, y: 900, snr: 50, sigma_px: [200, 150] }];
  const { outputs, score, truth } = await simulateAndFind({ size: 1800, sources: 700, placed });
  const giant = readRows(outputs.sources).reduce((a, b) => (b.Total_flux > a.Total_flux ? b : a));
  expect(Math.abs(giant.Total_flux / truth[0].Total_flux - 1)).toBeLessThan(0.03);
  expect(score.completeness_snr10).toBeGreaterThan(0.99);
  expect(score.reliability).toBeGreaterThan(0.99);
  const reasons = readDiagnostics(outputs).rejected.map(({ reason }) => reason);
  expect(reasons.filter((reason) => reason.includes('skirt')).length).toBeGreaterThan(20);
});

const faintField = (snr) => ({
  size: 1600,
  placed: series(64, (i) => ({ x: 100 + 200 * (i % 8), y: 100 + 200 * (i >> 3), snr, sigma_px: 12 })),
});

test('emission that no pixel detects is found by the continuum profile alone', async () => {
  const { image, outputs, truth, score } = await simulateAndFind(faintField(1.8));
  const compact = await findSources(image, { out: `${outputs.mask}-compact`, profile: 'compact' });
  expect(compact.metrics.sources).toBeLessThan(8);
  expect(Math.abs(score.found_sources - 64)).toBeLessThan(5);
  expect(Math.abs(totalFlux(readRows(outputs.sources)) / totalFlux(truth) - 1)).toBeLessThan(0.15);
});

test('wide emission that peaks under the threshold has its flux, with honest errors', async () => {
  const { outputs, truth } = await simulateAndFind(faintField(4));
  const pulls = readRows(outputs.sources).map((row) => (row.Total_flux - truth[0].Total_flux) / row.E_Total_flux);
  expect(Math.abs(median(pulls))).toBeLessThan(0.4);
  expect(Math.abs(width(pulls) - 1)).toBeLessThan(0.25);
});

test('in white noise, the beam-matched scale finds points that are under the threshold', async () => {
  const sky = { size: 1024, noise: 'white', sources: 100, snr: 3.5, resolved_fraction: 0 };
  expect((await simulateAndFind(sky)).score).toMatchObject({
    completeness: expect.toSatisfy((share) => share > 0.6),
    reliability: 1,
  });
  expect((await simulateAndFind(sky, { profile: 'compact' })).score.completeness).toBeLessThan(0.2);
});

test.each([
  ['noise that follows the beam', {}],
  ['white noise', { noise: 'white' }],
  ['steep gradients', { noise_gradient: 1.6, background_gradient_sigma: 20 }],
])('%s has almost no islands', async (_, sky) => {
  expect((await simulateAndFind({ size: 2048, sources: 0, ...sky })).metrics.islands).toBeLessThan(5);
});

test('the continuum profile joins two lobes, and the position of the pair has an honest error', async () => {
  const centres = series(225, (i) => ({ x: 60 + 100 * (i % 15), y: 60 + 100 * Math.floor(i / 15) }));
  const placed = centres.flatMap(({ x, y }) => [-6, 6].map((dx) => ({ x: x + dx, y, snr: 60, sigma_px: 4.6 })));
  const { image, outputs, truth } = await simulateAndFind({ size: 1520, placed });
  const pairs = readRows(outputs.sources).filter(({ Peak_flux }) => Peak_flux > 1e-3);
  expect(pairs).toHaveLength(225);
  const middles = series(225, (i) => ({
    RA: (truth[2 * i].RA + truth[2 * i + 1].RA) / 2,
    DEC: (truth[2 * i].DEC + truth[2 * i + 1].DEC) / 2,
  }));
  const offsets = pairs.map((row) => {
    const { RA, DEC } = middles.find((middle) => Math.hypot(middle.RA - row.RA, middle.DEC - row.DEC) < 0.002);
    return [((row.RA - RA) * Math.SQRT1_2) / row.E_RA, (row.DEC - DEC) / row.E_DEC];
  });
  for (const axis of [0, 1]) expect(Math.abs(width(offsets.map((pulls) => pulls[axis])) - 1)).toBeLessThan(0.25);
  const compact = await findSources(image, { out: `${outputs.mask}-compact`, profile: 'compact' });
  expect(compact.metrics.sources).toBeGreaterThanOrEqual(450);
});

test('the noise map rises around a bright source whose surroundings are noisy', async () => {
  const { space, image } = await simulate({ size: 600, placed: [{ x: 300, y: 300, snr: 2000 }] });
  const extra = readPixels((await simulate({ size: 600, sources: 0, seed: 2 })).image).values;
  const near = (pixel) =>
    5 * Math.exp(-(((pixel % 600) - 300) ** 2 + (Math.floor(pixel / 600) - 300) ** 2) / (2 * 25 ** 2));
  const values = readPixels(image).values.map((value, pixel) => value + near(pixel) * extra[pixel]);
  const { outputs, metrics } = await findSources(space.write('noisy.fits', imageLike(image, values)), {
    out: space.path('found'),
  });
  const rms = readPixels(outputs.rms);
  expect(rms.at(300, 300)).toBeGreaterThan(2.5e-4);
  expect(rms.at(300, 410)).toBeLessThan(1.15e-4);
  expect(metrics.sources).toBe(1);
});
