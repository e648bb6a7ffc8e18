import { expect, test } from 'vitest';
import { imageLike, readPixels, readRows, series, simulate } from '../support/radio.js';
import { catalogue, workspace } from '../support/workspace.js';

const SIDE = 400;
const drawn = (valueAt) => series(SIDE * SIDE, (pixel) => Number(valueAt(pixel % SIDE, Math.floor(pixel / SIDE))));
const boxes = (...list) => drawn((x, y) => list.some(([x0, y0, x1, y1]) => x >= x0 && x < x1 && y >= y0 && y < y1));
const around = ({ x, y }, reach = 3) => [x - reach, y - reach, x + reach + 1, y + reach + 1];
const files = (inputs) => ({
  use: 'files',
  inputs: Object.fromEntries(inputs.map((name) => [name.replace(/^their-|\..*/g, ''), `../${name}`])),
});

async function call(space, ...args) {
  const { stdout, stderr } = await space.cli(['radio', ...args, '--json']);
  return { stderr, ...JSON.parse(stdout) };
}

test('maps are scored as worked out for one round source', async () => {
  const sky = {
    size: SIDE,
    placed: [
      { x: 200, y: 200, snr: 30, sigma_px: 20 },
      { x: 50, y: 50, snr: 4 },
    ],
  };
  const { image } = await simulate(sky);
  const { results } = await catalogue(
    [
      {
        id: 'a',
        dataset: { use: 'radio/sky', maps: true, ...sky },
        workflow: files(['rms.fits', 'mask.fits']),
        scorers: ['radio/maps'],
      },
    ],
    {
      'rms.fits': imageLike(
        image,
        drawn((x) => (x < 40 ? Number.NaN : 0.11)),
        { BUNIT: 'mJy/beam' },
      ),
      'mask.fits': imageLike(
        image,
        drawn((x, y) => Math.hypot(x - 200, y - 200) <= 20 || (x < 10 && y >= 390)),
      ),
    },
  ).run();
  // The ideal mask has the area 2 pi sigma^2 ln(30 / 3) and 1 - 3 / 30 of the flux.
  const disc = Math.PI * 400;
  const expected = {
    rms_bias: 0.1,
    rms_error_median: 0.1,
    rms_error_p95: 1,
    mask_islands: 2,
    mask_recall: 1 / (2 * Math.LN10),
    mask_flux_recall: (1 - Math.exp(-0.5)) / 0.9,
    mask_precision: disc / (disc + 100),
    mask_on_noise: 100 / (disc + 100),
  };
  const { metrics } = results.a;
  for (const [name, value] of Object.entries(expected)) expect(metrics[name], name).toBeCloseTo(value, 2);
  expect(metrics.emission_recall).toBeLessThan(metrics.mask_recall);
  expect(metrics.bright_recall).toBeCloseTo(1 / (2 * Math.log(3)), 1);
  expect(metrics.mask_on_negative / metrics.mask_on_noise).toBeCloseTo(0.5, 0);
  expect(metrics.noise_bias).toBeCloseTo(0.1, 1);
});

test("a cut-out keeps its place on the sky, and is compared with the whole survey's maps", async () => {
  const { space, image, truth } = await simulate({ size: SIDE, sources: 60 });
  await call(space, 'find', image, '--out', 'whole');
  const { RA, DEC, Xposn, Yposn } = readRows(truth)[27];
  const published = Object.fromEntries(
    ['rms', 'mask', 'sources'].map((role) => [role, space.path(`whole/${role}.fits`)]),
  );
  const project = catalogue([
    {
      id: 'a',
      dataset: [
        { use: 'files', inputs: { image } },
        { use: 'radio/cutout', as: 'cut', size: [200, 900], at_deg: [RA, DEC] },
      ],
      reference: { use: 'files', inputs: published },
      workflow: 'radio/find',
      scorers: ['radio/truth', 'radio/maps'].map((use) => ({ use, against: 'reference' })),
    },
  ]);
  const { results, summary } = await project.run();
  expect(readPixels(project.path('run/a/cut/out/image.fits')).at(100, Math.round(Yposn))).toBe(
    readPixels(image).at(Math.round(Xposn), Math.round(Yposn)),
  );
  expect(summary.warnings.join()).toContain('only 200 by 400 pixels');
  const { position_error_median_beams, mask_overlap, rms_error_median, true_sources } = results.a.metrics;
  expect([
    position_error_median_beams < 0.005,
    mask_overlap > 0.95,
    rms_error_median < 0.03,
    true_sources < 40,
  ]).toEqual([true, true, true, true]);
});

test('sources are injected at their SNR, apart, and clear of emission, borders and blanks', async () => {
  const { space, image } = await simulate({
    size: 1000,
    sources: 100,
    snr: [20, 50],
    noise_gradient: 1,
    blanks: [{ x: [400, 599], y: [400, 599] }],
  });
  expect(await call(space, 'inject', image, '--out', 'in')).toMatchObject({
    stderr: '',
    metrics: { injected_per_level: 30 },
  });
  const [before, after, rows] = [
    readPixels(image),
    readPixels(space.path('in/image.fits')),
    readRows(space.path('in/truth.fits')),
  ];
  expect([3, 50].map((level) => rows.filter(({ SNR }) => SNR === level).length)).toEqual([30, 30]);
  for (const { Xposn, Yposn, SNR, Peak_flux } of rows) {
    const [x, y, noise] = [Math.round(Xposn), Math.round(Yposn), 1e-4 * (0.5 + Xposn / 1000)];
    expect(Math.abs(Peak_flux / SNR / noise - 1)).toBeLessThan(0.25);
    expect((after.at(x, y) - before.at(x, y)) / Peak_flux).toBeCloseTo(0.97, 1);
    expect(Math.max(...series(21, (step) => before.at(x - 10 + step, y)))).toBeLessThan(3.8 * noise);
    expect(Math.min(x, y, 999 - x, 999 - y, Math.max(400 - x, x - 599, 400 - y, y - 599))).toBeGreaterThanOrEqual(25);
    expect(rows.filter((other) => Math.hypot(other.Xposn - Xposn, other.Yposn - Yposn) < 40)).toHaveLength(1);
  }
  await call(space, 'negate', image, '--out', 'minus');
  expect(
    readPixels(space.path('minus/image.fits')).values.every((value, pixel) => Object.is(value, -before.values[pixel])),
  ).toBe(true);

  const small = await call(space, 'inject', (await simulate({ size: 300 })).image, '--out', 'few');
  expect(small.stderr).toContain(`room for only ${small.metrics.injected_per_level} sources at each SNR`);
  expect((await call(space, 'inject', (await simulate({ size: 100 })).image, '--out', 'none')).error).toContain(
    'need one each',
  );
});

test('agreement counts each stratum, loss, patch and cut, and pools them', async () => {
  const places = {
    bright: [100, 100, 200],
    edge: [5, 200, 20],
    masked: [290, 310, 20],
    left: [200, 50, 20],
    right: [208, 50, 20],
    faint: [100, 300, 3],
    lone: [300, 150, 6.5],
  };
  const at = Object.fromEntries(Object.entries(places).map(([name, [x, y, snr]]) => [name, { x, y, snr }]));
  const sky = { size: SIDE, placed: Object.values(at), blanks: [{ x: [300, 320], y: [300, 320] }] };
  const { image, truth } = await simulate(sky);
  const table = (sizes) =>
    [
      'RA,DEC,E_RA,E_DEC,DC_Maj [arcsec]',
      ...readRows(truth).map(({ RA, DEC }, row) => [RA, DEC, 0, 0, sizes[row] ?? 0]),
    ].join('\n');
  const gates = { real_lost: { max: 0.5, because: 'x' } };
  const project = catalogue(
    [
      {
        id: 'a',
        matrix: { seed: [1, 2] },
        dataset: { use: 'radio/sky', maps: true, ...sky },
        reference: files(['their-mask.fits', 'their-sources.csv']),
        workflow: files(['mask.fits', 'sources.csv']),
        scorers: ['radio/agreement'],
        gates,
      },
      { id: 'both', needs: ['a'], scorers: [{ use: 'radio/pool', in: { decisions: 'a.decisions' } }], gates },
      { id: 'one', needs: ['a'], scorers: [{ use: 'radio/pool', cells: 2, in: { decisions: 'a.decisions' } }], gates },
    ],
    {
      'mask.fits': imageLike(
        image,
        boxes(around(at.bright, 9), around(at.masked), [197, 47, 212, 54], around(at.faint)),
      ),
      'their-mask.fits': imageLike(
        image,
        boxes(...['bright', 'edge', 'masked', 'left', 'right', 'lone'].map((name) => around(at[name]))),
      ),
      'sources.csv': table([11]),
      'their-sources.csv': table([]),
    },
  );
  const { results } = await project.run();
  const gate = {
    real_lost: 2 / 6,
    real_lost_worst: 1,
    real_lost_edge: 1,
    real_lost_sparse: 2 / 4,
    kept_snr3: 1,
    kept_shortfall: 1,
    kept_from_snr10: 4 / 5,
  };
  const byStratum = { bright: 1, edge: 0, masked: 1, crowded: 1, sparse: 2 / 5, extended: 1, apparent: 4 / 7 };
  expect(results['a--1'].metrics).toMatchObject({
    ...gate,
    ...Object.fromEntries(Object.entries(byStratum).map(([stratum, share]) => [`fitted_agreement_${stratum}`, share])),
    injected_agreement: 4 / 7,
    dropped_real: 2,
    added_doubtful: 1,
    patch_agreement: 2 / 4,
    patches_merged: 1,
    patches_split: 0,
    cut_agreement: 6 / 7,
  });
  expect(results['a--1'].metrics.cleanable_agreement_bright).toBe(1);
  expect([results.both.metrics, results.one.metrics]).toMatchObject([
    { ...gate, dropped_real: 4 },
    { dropped_real: 2 },
  ]);
  expect((await project.cli(['audit'])).code).toBe(0);
  const uncatalogued = await call(
    project,
    'agreement',
    image,
    'mask.fits',
    'their-mask.fits',
    '--sources',
    'sources.csv',
    '--out',
    'bare',
  );
  expect(uncatalogued.metrics).toMatchObject({ real_lost: null, dropped_real: null, cleanable_agreement_bright: 1 });
  project.write('old.fits', imageLike(image, boxes(), { RADESYS: 'FK4' }));
  expect((await call(project, 'maps', image, '--mask', 'old.fits')).error).toContain('equinox 1950');
});

test('false islands are counted with their corners joined', async () => {
  const { image } = await simulate({ size: SIDE, sources: 0 });
  const space = workspace({
    plain: imageLike(image, boxes(...series(8, (index) => [20 * index, 0, 20 * index + 5, 5]))),
    negated: imageLike(image, boxes([0, 0, 5, 5], [5, 5, 9, 9], [50, 50, 51, 51])),
  });
  expect((await call(space, 'false-islands', 'plain', 'negated')).metrics).toEqual({
    original_islands: 8,
    false_islands: 2,
    false_island_share: 0.25,
  });
  expect((await call(space, 'false-islands', 'plain', 'plain')).error).toContain('for both');
});
