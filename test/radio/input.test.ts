import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { findSources, scoreSources } from '../../src/radio.js';
import { readRows, simulate, withCards } from '../support/radio.js';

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
