import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { findSources, scoreSources } from '../../src/radio.js';
import { imageLike, readDiagnostics, readPixels, readRows, simulate, totalFlux, withCards } from '../support/radio.js';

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

test('a gzipped file gives the same sources, and leaves only the products', async () => {
  expect(await sourcesOf('zipped', gzipSync(readFileSync(sky.image)))).toEqual(
    await sourcesOf('same', readFileSync(sky.image)),
  );
  expect(readdirSync(sky.space.path('zipped'))).toEqual(readdirSync(sky.space.path('same')));
  const metrics = await scoreSources(sky.space.path('zipped/sources.fits'), sky.truth, {
    image: sky.space.path('zipped.fits'),
  });
  expect(metrics.matched_sources).toBe(4);
});

test('options supply missing coordinates, and the noise of a stamp', async () => {
  const bare = withCards(sky.image, { CTYPE1: null, CRVAL1: null, CDELT2: null });
  const placed = await sourcesOf('placed', bare, { pixel_arcsec: 1.5, centre_deg: [180, 45] });
  expect(placed).toEqual(await sourcesOf('intact', readFileSync(sky.image)));
  const stamp = await simulate({ size: 12, placed: [{ x: 6, y: 6, snr: 100 }] });
  const [source] = await sourcesOf('stamp', readFileSync(stamp.image), { noise_jy: 1e-4 });
  expect(Math.abs(source.Total_flux - 0.01)).toBeLessThan(3 * source.E_Total_flux);
});

test.each([
  ['not a FITS file', () => 'hello'],
  ['truncated', () => readFileSync(sky.image).subarray(0, 20_000)],
  ['truncated', () => withCards(sky.image, { NAXIS2: 'NAXIS2  = 2000000000' })],
  ['truncated', () => gzipSync(readFileSync(sky.image)).subarray(0, 20_000)],
  ['truncated', () => gzipSync(readFileSync(sky.image).subarray(0, 20_000))],
  ['not a FITS file', () => gzipSync(Buffer.alloc(1 << 24))],
  ['--pixel-arcsec and --centre-deg', () => withCards(sky.image, { CTYPE1: null })],
  ['has no END', () => readFileSync(sky.image).subarray(0, 500)],
  ['--beam-arcsec', () => withCards(sky.image, { BMAJ: null })],
  ['--beam-pa-deg', () => withCards(sky.image, { BPA: null })],
  ['must be in degrees', () => withCards(sky.image, { BMAJ: 'BMAJ    = 7.5' })],
  ['not Jy/beam', () => withCards(sky.image, { BUNIT: "BUNIT   = 'MJy/sr'" })],
  ['has no CRVAL1', () => withCards(sky.image, { CRVAL1: null })],
  ['too few to measure.*--noise-jy', () => withCards(sky.image, { NAXIS2: 'NAXIS2  = 1' })],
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

test.each([
  ['sexagesimal', 'RA,Dec\n12:00:02.4,+45:00:18\n'],
  ['with letters', 'RA (J2000)\tDec (J2000)\n12h00m02.4s\t45d00m18s\n'],
  ['with a row of dashes for units', 'name,RA,DEC\n,-,-\na,180.01,45.005\n'],
  [
    'ECSV',
    '# %ECSV 1.0\n# ---\n# datatype:\n# - {name: RA, unit: arcmin, datatype: float64}\n# - {name: DEC, unit: deg, datatype: float64}\nRA DEC\n10800.6 45.005\n',
  ],
])('positions may be %s', async (name, text) => {
  const positions = sky.space.write(`${name}.txt`, text);
  const { outputs } = await findSources(sky.image, { out: sky.space.path(name), positions });
  expect(readRows(outputs.forced)).toMatchObject([{ RA: expect.closeTo(180.01, 9), DEC: expect.closeTo(45.005, 9) }]);
});

test('--export may be repeated, and may name a product twice', async () => {
  const exports = ['--export', 'csv,model', '--export', 'csv', '--export', 'ds9'];
  expect((await sky.space.cli(['radio', 'find', sky.image, '--out', 'exported', ...exports])).code).toBe(0);
  expect(readdirSync(sky.space.path('exported'))).toEqual(
    expect.arrayContaining(['sources.csv', 'model.fits', 'gaussians.reg']),
  );
});

test('a cube whose table of beams is lost is refused, and numbered beam cards may be padded', async () => {
  const { values } = readPixels(sky.image);
  const cube = (cards) =>
    imageLike(sky.image, [...values, ...values], { CTYPE3: 'FREQ', CRVAL3: 1e8, CRPIX3: 1, CDELT3: 1e7, ...cards });
  await expect(sourcesOf('lost', cube({ CASAMBM: true }))).rejects.toThrow('restore the table, or give --beam-arcsec');
  const beams = { BMAJ0001: 0.002, BMIN0001: 0.002, BMAJ0002: 0.0025, BMIN0002: 0.0025 };
  await sourcesOf('padded', cube(beams));
  const { image } = readDiagnostics({ diagnostics: sky.space.path('padded/diagnostics.json') });
  expect(image.beam.majorDeg).toBeCloseTo(0.0025, 7);
});

test('in a plate carrée, a point far from the equator is wider in pixels, and still a point', async () => {
  // At 60 degrees a beam covers twice as many columns.
  const { space, image } = await simulate({ size: 300, beam_px: [8, 4], sources: 16, snr: 200, resolved_fraction: 0 });
  const cards = { CTYPE1: 'RA---CAR', CTYPE2: 'DEC--CAR', CRVAL2: 0, CRPIX2: 150 - 60 * 2400, BMAJ: 4 / 2400 };
  const path = space.write('car.fits', imageLike(image, readPixels(image).values, { ...cards, LONPOLE: undefined }));
  const rows = readRows((await findSources(path, { out: space.path('found') })).outputs.sources);
  expect(rows.filter((row) => row.DC_Maj === 0).length).toBeGreaterThan(14);
  expect(totalFlux(rows) / (16 * 0.02)).toBeCloseTo(1, 2);
});
