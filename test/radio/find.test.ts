import { median } from 'simple-statistics';
import { beforeAll, describe, expect, test } from 'vitest';
import { seededUniform } from '../../src/numerics/random.js';
import { nearest, readPixels, readRows, series, simulateAndFind, totalFlux, width } from '../support/radio.js';

describe('on 2,000 sources under a tilted beam', () => {
  let found;
  beforeAll(async () => {
    found = await simulateAndFind({
      size: 3000,
      sources: 2000,
      snr: [10, 100],
      resolved_fraction: 0.4,
      beam_px: [6, 4],
      beam_angle_deg: 25,
      seed: 11,
    });
  });

  test('all are found, and nothing else', () => {
    expect(found.score.completeness).toBe(1);
    expect(found.score.reliability).toBeGreaterThan(0.997);
    expect(found.metrics.median_rms_jy / 1e-4).toBeCloseTo(1, 1.7);
  });

  test.each([
    ['points', true, ['Xposn', 'Yposn', 'DEC', 'Total_flux', 'Peak_flux']],
    ['resolved sources', false, ['Xposn', 'Yposn', 'DEC', 'Total_flux', 'Peak_flux', 'Maj', 'Min']],
  ])('the errors of %s are honest', (_, points, columns) => {
    const pairs = found.truth
      .filter((row) => row.Total_flux < 1.001 * row.Peak_flux === points)
      .map((row) => [row, nearest(found.gaussians, row)]);
    for (const column of columns) {
      const pulls = pairs.map(([truth, fit]) => (fit[column] - truth[column]) / fit[`E_${column}`]);
      expect(Math.abs(width(pulls) - 1), column).toBeLessThan(0.12);
      expect(Math.abs(median(pulls)), column).toBeLessThan(0.2);
    }
    const resolvedShare = pairs.filter(([, fit]) => fit.DC_Maj > 0).length / pairs.length;
    expect(points ? resolvedShare : 1 - resolvedShare).toBeLessThan(0.03);
  });
});

test.each([
  [
    'pairs from one beam apart',
    {
      placed: [5, 7.5, 12.5].flatMap((gap, index) =>
        [0, gap].map((dx) => ({ x: 60 + 60 * index + dx, y: 128, snr: 30 })),
      ),
    },
  ],
  [
    'a faint neighbour of a bright source',
    {
      placed: [
        { x: 100, y: 100, snr: 300 },
        { x: 108, y: 100, snr: 20 },
      ],
    },
  ],
  [
    'a chain longer than one joint fit',
    { placed: series(30, (index) => ({ x: 20 + 7.5 * index, y: 100 + 3 * (index % 2), snr: 40 })) },
  ],
  [
    'edges and corners',
    {
      size: [203, 131],
      placed: [
        [1, 1],
        [201, 1],
        [1, 129],
        [201, 129],
        [0.5, 60],
        [100, 129.5],
      ].map(([x, y]) => ({ x, y, snr: 40 })),
    },
  ],
  ['a source beside a blank', { placed: [{ x: 100, y: 100, snr: 40 }], blanks: [{ x: [102, 255], y: [0, 255] }] }],
  ['a negative, sloping background', { background_sigma: -5, background_gradient_sigma: 3, sources: 9, snr: 30 }],
  [
    'a bad column through a source',
    { placed: [{ x: 100, y: 100, snr: 100 }], blanks: [{ x: [100, 100], y: [0, 255] }] },
  ],
  ['a blanked core', { placed: [{ x: 100, y: 100, snr: 100 }], blanks: [{ x: [98, 102], y: [98, 102] }] }],
  ['a bright chain across groups', { placed: series(17, (index) => ({ x: 20 + 7 * index, y: 100, snr: 1000 })) }],
  ['a narrow strip', { size: [600, 8], placed: [{ x: 300, y: 4, snr: 50 }] }],
  ['white noise', { noise: 'white', sources: 9, snr: 30 }],
  ['a beam of 2 pixels', { beam_px: 2, sources: 9, snr: 30 }],
  ['a beam of 30 pixels', { size: 1200, beam_px: 30, sources: 4, snr: 30, resolved_fraction: 0 }],
  ['a beam under a pixel', { beam_px: 0.6, placed: [{ x: 50, y: 60, snr: 30 }] }],
  ['a peak a million times the noise', { placed: [{ x: 100.3, y: 90.8, snr: 1e6 }] }],
  ['a field over the pole and across RA 0', { centre_deg: [0, 89.99], sources: 9, snr: 30 }],
])('%s: each source is found once, with its flux', async (_, sky) => {
  const { score, truth, gaussians } = await simulateAndFind({ size: 256, ...sky });
  expect(score).toMatchObject({ found_sources: truth.length, false_sources: 0 });
  for (const source of truth) {
    const fit = nearest(gaussians, source);
    expect(Math.abs(fit.Total_flux - source.Total_flux)).toBeLessThan(4 * fit.E_Total_flux);
    expect(fit.E_Total_flux / source.Total_flux).toBeLessThan(0.15);
  }
});

test('a resolved source has its size, angle and island flux; a lump of two Gaussians is one source', async () => {
  const lump = [
    { x: 300, y: 300, snr: 200, sigma_px: 3 },
    { x: 303, y: 300, snr: 100, sigma_px: 8 },
  ];
  const { outputs, truth } = await simulateAndFind({
    size: 400,
    beam_px: 4,
    placed: [{ x: 100, y: 100, snr: 500, sigma_px: [6, 3], angle_deg: 30 }, ...lump],
  });
  const [single, multiple, ...others] = readRows(outputs.sources);
  const deconvolvedArcsec = (sigma) => 1.5 * Math.sqrt((2.35482 * sigma) ** 2 - 16);
  expect(single.DC_Maj * 3600).toBeCloseTo(deconvolvedArcsec(6), 0.5);
  expect(single.DC_Min * 3600).toBeCloseTo(deconvolvedArcsec(3), 0.5);
  expect(single.DC_PA).toBeCloseTo(120, 0);
  expect(single.Isl_Total_flux / truth[0].Total_flux).toBeCloseTo(1, 1.5);
  expect(multiple.Total_flux / (truth[1].Total_flux + truth[2].Total_flux)).toBeCloseTo(1, 1.5);
  expect(others).toEqual([]);
  expect(readRows(outputs.gaussians).map((gaussian) => gaussian.Source_id)).toEqual([0, 1, 1]);
});

test('the RMS map follows a gradient through a crowd, and the mask holds the sources', async () => {
  const { outputs, truth } = await simulateAndFind({
    size: 1024,
    sources: 1024,
    noise_gradient: 0.8,
    blanks: [{ x: [0, 3], y: [0, 3] }],
  });
  const [rms, mask] = [readPixels(outputs.rms), readPixels(outputs.mask)];
  for (const x of [100, 500, 900]) {
    expect(median(series(1000, (y) => rms.at(x, y + 10))) / (1e-4 * (0.6 + (0.8 * x) / 1024))).toBeCloseTo(1, 1);
  }
  expect(rms.values.filter((value) => !(value > 0))).toHaveLength(16);
  expect(
    truth.filter(({ SNR, Xposn, Yposn }) => SNR > 10 && mask.at(Math.round(Xposn), Math.round(Yposn)) !== 1),
  ).toEqual([]);
});

test('in a random crowd, flux is conserved and nothing outshines the image', async () => {
  const uniform = seededUniform(1, 'crowd');
  const placed = series(1200, () => ({ x: uniform(0, 511), y: uniform(0, 511), snr: 5 * 200 ** uniform(0, 1) }));
  const { image, truth, gaussians } = await simulateAndFind({ size: 512, placed });
  expect(totalFlux(gaussians) / totalFlux(truth)).toBeCloseTo(1, 2);
  expect(Math.max(...gaussians.map(({ Peak_flux }) => Peak_flux))).toBeLessThan(
    1.1 * readPixels(image).values.reduce((a, b) => Math.max(a, b)),
  );
});

test('a zero background is not subtracted', async () => {
  const sky = {
    size: 256,
    background_sigma: -3,
    placed: [
      { x: 100, y: 100, snr: 6 },
      { x: 200, y: 200, snr: 30 },
    ],
    seed: 3,
  };
  expect((await simulateAndFind(sky)).metrics.sources).toBe(2);
  expect((await simulateAndFind(sky, { background: 'zero' })).metrics.sources).toBe(1);
});

test.each([
  ['noise alone', { sources: 0 }],
  ['a blank image', { blanks: [{ x: [0, 127], y: [0, 127] }] }],
  ['a constant image', { noise: 'none', sources: 0, background_sigma: 1 }],
])('%s gives valid, empty products', async (_, sky) => {
  const { metrics, gaussians, outputs } = await simulateAndFind({ size: 128, ...sky });
  expect([metrics.sources, gaussians, readPixels(outputs.mask).values.some(Boolean)]).toEqual([0, [], false]);
});
