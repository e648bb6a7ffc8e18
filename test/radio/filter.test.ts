import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { fromSexagesimal, toSkyModelPosition } from '../../src/kits/radio/formats/angles.js';
import { findImage } from '../../src/kits/radio/formats/fits-image.js';
import { readSkyModel } from '../../src/kits/radio/formats/sky-model.js';
import { centredWcs, Wcs } from '../../src/kits/radio/model/wcs.js';
import { polygonRuns } from '../../src/numerics/polygon.js';
import { runAt } from '../../src/numerics/regions.js';
import { filterSkyModel } from '../../src/radio.js';
import { readPixels, simulate } from '../support/radio.js';
import { npy, patchesByName, patchRows, readComponents } from '../support/sky-models.js';
import { dataFile, testWithData, workspace } from '../support/workspace.js';

const wcs = new Wcs(centredWcs({ width: 200, height: 200 }, [180, 45], 1.5 / 3600));
const at = (x, y) => toSkyModelPosition(...wcs.toSky(x, y)).join(', ');
const FORMAT = "FORMAT = Name, Type, Ra, Dec, I, SpectralIndex, ReferenceFrequency='1e8'";
const rows = (flux) => [
  `a1, POINT, ${at(49, 50)}, ${flux}, [-0.7, 0.1]`,
  `a2, POINT, ${at(52, 50)}, ${flux}, [-0.7], 2e8`,
  `nancy, POINT, ${at(150, 100)}, ${flux}, []`,
  `outside, POINT, ${at(100, 180)}, ${flux}, []`,
  `noise, POINT, ${at(100, 100)}, ${flux}, []`,
  `behind, POINT, 00:00:00, -45.00.00, ${flux}, []`,
];
const TRUE_MODEL = [FORMAT, ...rows(2)].join('\n');
const KEPT = { a1: 'Patch_patch_1', a2: 'Patch_patch_1', nancy: 'Patch_patch_2' };
const CORNERS = [
  [10, 10],
  [10, 160],
  [190, 160],
  [190, 10],
].map((corner) => wcs.toSky(...corner));

let image;
beforeAll(async () => {
  const placed = [
    [50, 50],
    [150, 100],
    [100, 180],
  ].map(([x, y]) => ({ x, y, snr: 50 }));
  ({ image } = await simulate({ size: 200, placed }));
});

function filter(files, options = {}, from = image) {
  const space = workspace();
  const paths = Object.entries({ vertices: npy(CORNERS), ...files }).map(([name, content]) => [
    name,
    space.write(name, content),
  ]);
  return filterSkyModel(from, { out: space.path('out'), threads: 1, ...Object.fromEntries(paths), ...options });
}

test("the command keeps what is on an island in the sector, in both models, and writes Rapthor's files", async () => {
  const space = workspace({
    't.txt': TRUE_MODEL,
    'a.txt': [FORMAT, ...rows(1).reverse()].join('\n'),
    'v.npy': npy(CORNERS),
  });
  const noisier = (await simulate({ size: 200, sources: 0, noise_jy: 3e-4 })).image;
  const flags = '--true-model t.txt --apparent-model a.txt --vertices v.npy --root 1 --out out'.split(' ');
  expect((await space.cli(['radio', 'filter', noisier, '--true-sky-image', image, ...flags])).code).toBe(0);
  expect(readdirSync(space.path('out')).join(' ')).toBe(
    '1.apparent_sky.txt 1.finder_diagnostics.json 1.flat_noise_rms.fits 1.image_diagnostics.json 1.source_catalog.fits 1.true_sky.txt 1.true_sky_rms.fits image.fits.mask.fits',
  );
  expect(JSON.parse(space.read('out/1.image_diagnostics.json'))).toEqual({ nsources: 3 });
  for (const [name, flux] of [
    ['true', '2'],
    ['apparent', '1'],
  ]) {
    const path = space.path(`out/1.${name}_sky.txt`);
    expect(patchesByName(path)).toEqual(KEPT);
    expect(readComponents(path)[0]).toMatchObject({ i: flux, spectralindex: '[-0.7, 0.1]', referencefrequency: '1e8' });
    const [ra, dec] = patchRows(path).Patch_patch_1;
    const [x, y] = wcs.toPixel(fromSexagesimal(ra, true), fromSexagesimal(dec, false));
    expect(Math.hypot(x - 50.5, y - 50)).toBeLessThan(0.001);
  }
  const [mask, flat, own] = ['image.fits.mask', '1.flat_noise_rms', '1.true_sky_rms'].map((name) =>
    readPixels(space.path(`out/${name}.fits`)),
  );
  expect([mask.at(50, 50), mask.at(100, 180)]).toEqual([1, 0]);
  expect(findImage(space.path('out/image.fits.mask.fits'))).toMatchObject({
    axes: [200, 200, 1, 1],
    encoding: { bits: -32 },
  });
  expect(flat.at(100, 100) / own.at(100, 100)).toBeCloseTo(3, 0);
});

test('bright sources come back under free names, and each empty cell keeps its meaning', async () => {
  const bright_model = [
    "format = Name, Type, Patch, Ra, Dec, I, ReferenceFrequency='5e7', MajorAxis",
    `, , old, ${at(0, 0)}`,
    `a1_sector_1, GAUSSIAN, old, ${at(150, 101)}, 9, , 4`,
  ].join('\n');
  const { outputs } = await filter({ true_model: TRUE_MODEL, bright_model });
  expect(readComponents(outputs['true-model']).slice(0, 2)).toMatchObject([
    { name: 'a1', patch: 'Patch_patch_1', referencefrequency: '1e8' },
    { name: 'a1_2', patch: 'Patch_patch_2', referencefrequency: '5e7', majoraxis: '4' },
  ]);
});

test('without filtering, each stray has its own patch', async () => {
  const { outputs } = await filter({ true_model: TRUE_MODEL }, { filter_by_mask: false });
  expect(patchesByName(outputs['apparent-model'])).toEqual({
    ...KEPT,
    outside: 'patch_0',
    noise: 'patch_1',
    behind: 'patch_2',
  });
});

test.each([[{}], [{ blanks: [{ x: [0, 199], y: [0, 199] }] }]])(
  'an image with nothing (%j) gives the dummy source',
  async (sky) => {
    const { outputs, warnings } = await filter(
      { true_model: TRUE_MODEL },
      {},
      (await simulate({ size: 200, sources: 0, ...sky })).image,
    );
    expect(readComponents(outputs['true-model'])).toMatchObject([{ i: '1e-8', raDeg: 180, decDeg: 45 }]);
    expect(warnings.join()).toContain('dummy');
  },
);

const inDegrees = (line) =>
  line.replace(
    /(\d+:[\d:.]+), ([\d.]+)/,
    (_, ra, dec) => `${fromSexagesimal(ra, true)}, ${fromSexagesimal(dec, false)}deg`,
  );
test.each(
  Object.entries({
    'CRLF, a BOM and blank rows': `\ufeff${TRUE_MODEL.replaceAll('\n', '\r\n,,,\r\n\r\n')}`,
    'a title, and the format as a comment': TRUE_MODEL.replace(
      /^FORMAT = (.*)/,
      'Our field\n# ($1) = format\n# a note',
    ),
    'comments after rows': TRUE_MODEL.replace(/\]$/gm, '] # a remnant, we think'),
    capitals: TRUE_MODEL.replace(FORMAT, FORMAT.toUpperCase()),
    semicolons: TRUE_MODEL.replace(/, (?!0\.1)/g, ';'),
    tabs: TRUE_MODEL.replace(/, (?!0\.1)/g, '\t'),
    spaces: TRUE_MODEL.replace(/, (?!0\.1)/g, '  '),
    'quoted lists': TRUE_MODEL.replace(/\[.*\]/g, '"$&"'),
    degrees: TRUE_MODEL.split('\n').map(inDegrees).join('\n'),
    'a row with NaN': `${TRUE_MODEL}\nbad, POINT, ${at(50, 50)}, 1, [NaN, 1]`,
  }),
)('a model with %s gives the same', async (_, true_model) => {
  const { outputs } = await filter({ true_model });
  expect(patchesByName(outputs['true-model'])).toEqual(KEPT);
  expect(readComponents(outputs['true-model'])[0]).toMatchObject({
    spectralindex: '[-0.7, 0.1]',
    ra: at(49, 50).split(', ')[0],
  });
});

test.each([
  [{ true_model: rows(1).join('\n') }, {}, 'no line declares the columns'],
  [{ true_model: `${TRUE_MODEL}\nx, POINT, 12:61:00, 45.00.00, 1` }, {}, ':8: "12:61:00, 45.00.00" is not a position'],
  [{ true_model: `${TRUE_MODEL}\nx, POINT, ${at(1, 1)}` }, {}, 'this row has no I'],
  [{ true_model: `${TRUE_MODEL}\nx, POINT, ${at(1, 1)}, "6,5"` }, {}, 'I is "6,5", and not a number'],
  [{ true_model: `${TRUE_MODEL}\nx, POINT, ${at(1, 1)}, -` }, {}, 'I is "-"'],
  [{ true_model: `${TRUE_MODEL}\nx, POINT, ${at(1, 1)}, 1, [-0.7 0.1]` }, {}, 'not a list'],
  [{ true_model: `${TRUE_MODEL}\nx, POINT, ${at(1, 1)}, 1, [-0.7,` }, {}, 'not a list'],
  [{ true_model: `${TRUE_MODEL}\nx, PIONT, ${at(1, 1)}, 1` }, {}, 'not POINT or'],
  [{ true_model: `${TRUE_MODEL}\n, , ${at(1, 1)}, 1` }, {}, 'has no Name'],
  [{ true_model: TRUE_MODEL, apparent_model: TRUE_MODEL.replace('noise', 'a1') }, {}, 'two components named "a1"'],
  [{ true_model: `${TRUE_MODEL}\nx, POINT, ${at(1, 1)}, 1, -0.7, 0.1, 1e8` }, {}, 'has 8 values'],
  [{ true_model: TRUE_MODEL, apparent_model: TRUE_MODEL.replace(/^[an]/gm, 'z') }, {}, 'none of the names'],
  [{ true_model: TRUE_MODEL }, { beam_ms: 'a.ms' }, 'only LSMTool does'],
  [{ true_model: TRUE_MODEL, vertices: npy(CORNERS).subarray(0, 150) }, {}, 'a whole float64 array'],
  [{ true_model: TRUE_MODEL, vertices: 'RA DEC\n3.1 0.7\n3.2 0.7\n3.2 0.8' }, {}, 'holds no pixel'],
])('bad input %# is refused', async (files, options, message) => {
  await expect(filter(files, options)).rejects.toThrow(message);
});

test('an image is not taken for a mask', async () => {
  await expect(filter({ true_model: TRUE_MODEL }, { mask: image })).rejects.toThrow('it is no mask');
});

test('a position survives being written and read', () => {
  const space = workspace();
  const angle = (max) => fc.double({ min: -max, max, noNaN: true });
  fc.assert(
    fc.property(angle(359), angle(90), (ra, dec) => {
      const model = readSkyModel(space.write('m', `${FORMAT}\na, POINT, ${toSkyModelPosition(ra, dec)}, 1`));
      expect(Math.hypot(model.raDeg[0] - ra, model.decDeg[0] - dec)).toBeLessThan(1e-8);
    }),
  );
});

test('a triangle holds the pixels that are on no outer side of it', () => {
  const corner = fc.tuple(fc.integer({ min: -3, max: 15 }), fc.integer({ min: -3, max: 15 }));
  fc.assert(
    fc.property(corner, corner, corner, (a, b, c) => {
      const side = ([x0, y0], [x1, y1], x, y) => Math.sign((x1 - x0) * (y - y0) - (y1 - y0) * (x - x0));
      fc.pre(side(a, b, ...c) !== 0);
      const runs = polygonRuns([a, b, c], { x0: 0, y0: 0, x1: 12, y1: 12 });
      for (let y = 0; y < 12; y++)
        for (let x = 0; x < 12; x++)
          expect(runAt(runs, x, y) >= 0).toBe(
            ![side(a, b, x, y), side(b, c, x, y), side(c, a, x, y)].includes(-side(a, b, ...c)),
          );
    }),
  );
});

testWithData("PyBDSF's mask gives LSMTool's own 789 components in 67 patches", async () => {
  const data = (name) => dataFile(`radio/skymodels/lsmtool-${name}`);
  const { outputs, metrics } = await filterSkyModel(dataFile('radio/images/lofar-lsmtool-sector.fits'), {
    out: workspace().path('out'),
    mask: data('golden.pybdsf-mask.fits.gz'),
    true_model: data('sector_1-sources-pb.txt'),
    vertices: data('sector_1_vertices.npy'),
  });
  expect(metrics).toMatchObject({ components: 7751, kept_components: 789, patches: 67 });
  const [ours, theirs] = [outputs['true-model'], data('expected.true_sky.txt')];
  const values = (path) =>
    readComponents(path).map(({ name, patch, i, raDeg }) => [name, patch, Number(i), Math.round(raDeg * 240_000)]);
  expect(values(ours)).toEqual(values(theirs));
  for (const [name, position] of Object.entries(patchRows(theirs)))
    for (const [axis, text] of position.entries())
      expect(
        3600 * Math.abs(fromSexagesimal(text, axis === 0) - fromSexagesimal(patchRows(ours)[name][axis], axis === 0)),
      ).toBeLessThan(0.2);
});

testWithData.each([
  ['lsmtool-no_patches.sky', 0],
  ['rapthor-test_true_sky.txt', 0],
  ['lsmtool-nans.sky', 1],
])('%s is read', (name, hasNans) => {
  const { raDeg, spoiledRows, oddlySpelt } = readSkyModel(dataFile(`radio/skymodels/${name}`));
  expect([raDeg.length > 10, Math.sign(spoiledRows), oddlySpelt.size]).toEqual([true, hasNans, 0]);
});
