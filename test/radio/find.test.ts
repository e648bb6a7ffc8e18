import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { median } from 'simple-statistics';
import { beforeAll, describe, expect, test } from 'vitest';
import { inlineExecutor } from '../../src/execute/inline.js';
import { taskEntry } from '../../src/execute/local.js';
import { ThreadExecutor } from '../../src/execute/threads.js';
import { run as find } from '../../src/kits/radio/engine/find.js';
import { radioKit } from '../../src/kits/radio/kit.js';
import { findParameters } from '../../src/kits/radio/parameters.js';
import { seededUniform } from '../../src/numerics/random.js';
import { findSources } from '../../src/radio.js';
import { readPixels, readRows, simulate, simulateAndFind, width, withCards } from '../support/radio.js';

const nearest = (rows, { Xposn, Yposn }) =>
  rows.reduce((a, b) =>
    Math.hypot(b.Xposn - Xposn, b.Yposn - Yposn) < Math.hypot(a.Xposn - Xposn, a.Yposn - Yposn) ? b : a,
  );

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

const row = (count, place) => Array.from({ length: count }, (_, index) => place(index));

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
    { placed: row(30, (index) => ({ x: 20 + 7.5 * index, y: 100 + 3 * (index % 2), snr: 40 })) },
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
  ['a bright chain across groups', { placed: row(17, (index) => ({ x: 20 + 7 * index, y: 100, snr: 1000 })) }],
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
    expect(median(row(1000, (y) => rms.at(x, y + 10))) / (1e-4 * (0.6 + (0.8 * x) / 1024))).toBeCloseTo(1, 1);
  }
  expect(rms.values.filter((value) => !(value > 0))).toHaveLength(16);
  expect(
    truth.filter(({ SNR, Xposn, Yposn }) => SNR > 10 && mask.at(Math.round(Xposn), Math.round(Yposn)) !== 1),
  ).toEqual([]);
});

test('in a random crowd, flux is conserved and nothing outshines the image', async () => {
  const uniform = seededUniform(1, 'crowd');
  const placed = row(1200, () => ({ x: uniform(0, 511), y: uniform(0, 511), snr: 5 * 200 ** uniform(0, 1) }));
  const { image, truth, gaussians } = await simulateAndFind({ size: 512, placed });
  const total = (rows) => rows.reduce((sum, { Total_flux }) => sum + Total_flux, 0);
  expect(total(gaussians) / total(truth)).toBeCloseTo(1, 2);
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

test('neither tile size nor threads change a byte', async () => {
  const placed = [{ x: 300, y: 250, snr: 60, sigma_px: [70, 6], angle_deg: 40 }];
  const { space, image } = await simulate({
    size: [701, 533],
    sources: 300,
    placed,
    blanks: [
      { x: [600, 700], y: [0, 99] },
      { x: [318, 321], y: [0, 532] },
      { x: [0, 700], y: [239, 240] },
    ],
  });
  const threads = new ThreadExecutor([radioKit], { workerFile: taskEntry(), threads: 3, worthwhileMs: 0 });
  const products = async (name, executor, tile) => {
    mkdirSync(space.path(name));
    const { outputs } = await find(
      findParameters.parse({}),
      { inputs: { image }, folder: space.path(name), executor, span: (_, work) => work() },
      tile,
    );
    return Object.values(outputs).map((path) => readFileSync(path).toString('base64'));
  };
  const whole = await products('whole', inlineExecutor([radioKit]));
  for (const [index, widthPx] of [16, 100, 333, 4096].entries()) {
    const tiled = await products(`tiled-${index}`, threads, { widthPx, pixels: 2000 });
    expect(tiled.map((bytes, file) => bytes === whole[file])).toEqual(Array(5).fill(true));
  }
  await threads.close();
});

describe('input', () => {
  let sky;
  beforeAll(async () => {
    sky = await simulate({ size: 128, sources: 4, snr: 50 });
  });
  const sourcesOf = async (name, bytes, options) => {
    const { outputs } = await findSources(sky.space.write(`${name}.fits`, bytes), {
      out: sky.space.path(name),
      ...options,
    });
    return readRows(outputs.sources);
  };

  test('units scale the fluxes, and options supply a missing beam', async () => {
    const plain = await sourcesOf('plain', readFileSync(sky.image));
    const milli = await sourcesOf('milli', withCards(sky.image, { BUNIT: "BUNIT   = 'mJy/Beam'" }));
    const supplied = await sourcesOf('supplied', withCards(sky.image, { BMAJ: null, BPA: null }), {
      beam_arcsec: [7.5, 6],
      beam_pa_deg: 90,
    });
    expect(plain).toHaveLength(4);
    for (const [index, { Total_flux }] of plain.entries()) {
      expect(milli[index].Total_flux / Total_flux).toBeCloseTo(1e-3, 6);
      expect(supplied[index].Total_flux / Total_flux).toBeCloseTo(1, 4);
    }
  });

  test.each([
    ['not a FITS file', () => 'hello'],
    ['truncated', () => readFileSync(sky.image).subarray(0, 20_000)],
    ['truncated', () => withCards(sky.image, { NAXIS2: 'NAXIS2  = 2000000000' })],
    ['has no END', () => readFileSync(sky.image).subarray(0, 500)],
    ['--beam-arcsec', () => withCards(sky.image, { BMAJ: null })],
    ['--beam-pa-deg', () => withCards(sky.image, { BPA: null })],
    ['must be in degrees', () => withCards(sky.image, { BMAJ: 'BMAJ    = 7.5' })],
    ['not Jy/beam', () => withCards(sky.image, { BUNIT: "BUNIT   = 'MJy/sr'" })],
    ['has no CRVAL1', () => withCards(sky.image, { CRVAL1: null })],
    ['too few to measure', () => withCards(sky.image, { NAXIS2: 'NAXIS2  = 1' })],
    ['no pixel size', () => withCards(sky.image, { CDELT1: null })],
    ['not supported', () => withCards(sky.image, { CTYPE1: "CTYPE1  = 'RA---SIN-SIP'" })],
  ])('a bad file is refused in one line (%s), and leaves no folder', async (message, bytes) => {
    sky.space.write('bad.fits', bytes());
    const { code, stderr } = await sky.space.cli(['radio', 'find', 'bad.fits', '--out', 'refused']);
    expect(code).toBe(2);
    expect(stderr).toMatch(new RegExp(`^error: .*bad\\.fits: .*${message}.*\\n$`));
    expect(readdirSync(sky.space.folder).filter((name) => name.includes('refused'))).toEqual([]);
  });

  test('the command prints one JSON document, and never overwrites', async () => {
    const args = [
      'radio',
      'find',
      sky.image,
      '--out',
      'once',
      '--json',
      '--profile',
      'compact',
      '--detection-sigma',
      '6',
    ];
    const { metrics, outputs } = JSON.parse((await sky.space.cli(args)).stdout);
    expect(metrics.sources).toBe(4);
    expect(outputs.mask).toBe(sky.space.path('once/mask.fits'));
    expect(Object.values(outputs).every(existsSync)).toBe(true);
    expect((await sky.space.cli(args)).code).toBe(2);
  });
});
