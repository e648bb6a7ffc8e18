import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { decode } from 'fast-png';
import { standardDeviation } from 'simple-statistics';
import { expect, test, vi } from 'vitest';
import { findSources } from '../../src/radio.js';
import {
  imageLike,
  readDiagnostics,
  readPixels,
  readRows,
  simulate,
  simulateAndFind,
  withCards,
} from '../support/radio.js';
import { catalogue, ROOT, shell } from '../support/workspace.js';

test('the image is background plus model plus residual, and the residual is noise', async () => {
  const sky = { size: 400, sources: 60, background_sigma: 7, blanks: [{ x: [0, 20], y: [0, 20] }] };
  const { image, outputs } = await simulateAndFind(sky, { export: ['background', 'model', 'residual'] });
  const [pixels, background, model, residual] = [image, outputs.background, outputs.model, outputs.residual].map(
    (path) => readPixels(path).values,
  );
  const differs = (value, pixel) => {
    const parts = [background[pixel], model[pixel], residual[pixel]];
    return Number.isNaN(value)
      ? !parts.every(Number.isNaN)
      : !(Math.abs(parts[0] + parts[1] + parts[2] - value) < 1e-8);
  };
  expect(pixels.some(differs)).toBe(false);
  expect(background[80_000]).toBeCloseTo(7e-4, 4);
  expect(standardDeviation([...residual].filter(Number.isFinite)) / 1e-4).toBeCloseTo(1, 1.3);
});

test('the preview has y upwards, and rings each source', async () => {
  const { outputs } = await simulateAndFind(
    { size: [600, 520], placed: [{ x: 100, y: 60, snr: 200, sigma_px: 4 }] },
    { export: 'preview' },
  );
  const { width, height, data, palette } = decode(readFileSync(outputs.preview));
  const colourAt = (x, y) => palette[data[(height - 1 - y) * width + x]];
  expect([width, height, colourAt(100, 60), colourAt(109, 60)]).toEqual([600, 520, [255, 255, 255], [255, 128, 0]]);
});

test('a supplied RMS map is used as it is, in its own unit, and where it is not positive nothing is found', async () => {
  const placed = [50, 150, 250].map((x) => ({ x, y: 100, snr: 30 }));
  const { space, image } = await simulate({ size: [300, 200], placed });
  const levels = Float32Array.from({ length: 60_000 }, (_, pixel) => [0.1, 1, 0][Math.floor((pixel % 300) / 100)]);
  const rms_map = space.write('rms.fits', imageLike(image, levels, { BUNIT: 'mJy/beam' }));
  const { outputs } = await findSources(image, { out: space.path('found'), rms_map });
  expect(readRows(outputs.gaussians)).toMatchObject([
    { Xposn: expect.closeTo(50, 0), Isl_rms: expect.closeTo(1e-4, 9) },
  ]);
  const rms = readPixels(outputs.rms);
  expect([rms.at(199, 5), rms.at(200, 5)]).toEqual([expect.closeTo(1e-3, 9), Number.NaN]);
  expect(readDiagnostics(outputs).settings.rms).toBe('supplied');

  const refusal = (map) => findSources(image, { out: space.path('refused'), rms_map: map });
  await expect(refusal((await simulate({ size: 200 })).image)).rejects.toThrow("cover the image's 300 by 200 pixels");
  await expect(refusal(space.write('moved.fits', imageLike(image, levels, { CRPIX1: 153 })))).rejects.toThrow(
    'regrid it',
  );
});

test("a flat-noise image gets its own RMS map, which a catalogue's later stage can read", async () => {
  const [tapered, flat] = await Promise.all([1.2, 0].map((noise_gradient) => simulate({ size: 512, noise_gradient })));
  const experiment = (id, inputs) => ({
    id,
    dataset: { use: 'files', inputs },
    workflow: { use: 'radio/find', export: ['csv'] },
    scorers: [shell('test -s {in.flat-rms} && echo lines $(wc -l < {in.sources-csv}) > metrics.tsv')],
  });
  const space = catalogue([
    experiment('both', { image: tapered.image, 'flat-image': flat.image }),
    experiment('one', { image: tapered.image }),
  ]);
  const { results } = await space.run();
  expect(results.both.metrics.lines).toBe(results.both.metrics.sources + 1);
  expect(results.one.error.message).toMatch(/"flat-rms", which workflow does not make/);
  const slopeOf = (name) => {
    const { at } = readPixels(space.path(`run/both/workflow/out/${name}.fits`));
    return at(440, 256) / at(70, 256);
  };
  expect([slopeOf('rms') > 2, Math.abs(slopeOf('flat-rms') - 1) < 0.15]).toEqual([true, true]);
});

test('formats that cannot state a frame refuse one that they would misstate', async () => {
  const { space, image } = await simulate({ size: 64 });
  const old = space.write('b1950.fits', withCards(image, { RADESYS: 'EQUINOX = 1950.0' }));
  await expect(findSources(old, { out: space.path('a'), export: 'sky-model' })).rejects.toThrow(
    'regrid the image to J2000',
  );
  const { outputs } = await findSources(old, { out: space.path('b'), export: 'ds9' });
  expect(readFileSync(outputs.regions, 'utf8').split('\n')).toContain('fk4');
});

test.each(['a new', 'an empty'])(
  'a kill leaves nothing visible in %s folder, and the next run clears up',
  async (kind) => {
    const { space, image } = await simulate({ size: 3000 });
    if (kind === 'an empty') mkdirSync(space.path('found'));
    const parent = kind === 'a new' ? space.folder : space.path('found');
    const hidden = () => readdirSync(parent).filter((name) => name.startsWith('.'));
    const { child, done } = space.start(['radio', 'find', image, '--out', 'found', '--threads', '1']);
    await vi.waitFor(() => expect(existsSync(join(parent, hidden()[0], 'rms.fits'))).toBe(true), {
      timeout: 30_000,
      interval: 2,
    });
    child.kill('SIGKILL');
    await done;
    expect(readdirSync(parent).filter((name) => name !== 'sky')).toEqual(hidden());
    expect((await space.cli(['radio', 'find', image, '--out', 'found'])).code).toBe(0);
    expect(hidden()).toEqual([]);
  },
);

test('running out of room says so, and leaves nothing', async () => {
  const { space, image } = await simulate({ size: 512 });
  const command = [
    '-c',
    'ulimit -f 500; exec "$@"',
    'sh',
    process.execPath,
    join(ROOT, 'dist/cli.js'),
    'radio',
    'find',
    image,
    '--out',
    'found',
  ];
  await expect(promisify(execFile)('sh', command, { cwd: space.folder })).rejects.toMatchObject({
    stderr: expect.stringMatching(/^error: .*found: file too large; nothing was kept.*\n$/),
  });
  expect(readdirSync(space.folder)).toEqual(['sky']);
});
