import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { findSources, scoreSources } from '../../src/radio.js';
import { readPixels, readRows } from '../support/radio.js';
import { dataFile, testWithData, workspace } from '../support/workspace.js';

const imageFile = (name) => dataFile(`radio/images/${name}.fits`);

testWithData('the LoTSS field yields its published sources, with their fluxes', async () => {
  const [space, image] = [workspace(), imageFile('lotss-dr1-p205')];
  expect((await space.cli(['radio', 'find', image, '--out', 'found'])).code).toBe(0);
  const published = dataFile('radio/catalogues/lotss-dr1-subset.srl.fits');
  const { metrics } = JSON.parse(
    (await space.cli(['radio', 'truth', 'found/sources.fits', published, '--image', image, '--json'])).stdout,
  );
  expect(metrics.true_sources).toBe(27);
  expect(metrics.matched_sources).toBeGreaterThanOrEqual(25);
  expect(metrics.false_sources).toBeLessThanOrEqual(3);
  expect(Math.abs(metrics.flux_bias)).toBeLessThan(0.1);
});

testWithData.each([
  'ami-swift554620',
  'atca-phoenix-ncp',
  'lofar-grb201006a',
  'sim-askap-vast-epoch01',
  'sim-sdc1-cutout',
  'vla-3c147-iquv',
  'vla-nvss-stamp',
])("%s yields PyBDSF's bright sources", async (name) => {
  const { outputs } = await findSources(imageFile(name), { out: workspace().path('found') });
  const reference = dataFile(`radio/images/${name}.pybdsf-default.srl.csv`);
  const metrics = await scoreSources(outputs.sources, reference, { image: imageFile(name), accuracy_snr: 7 });
  expect(metrics.completeness_snr7).toBeGreaterThanOrEqual(0.9);
  expect(metrics.position_error_median_beams).toBeLessThan(0.1);
  expect(Math.abs(metrics.peak_flux_bias)).toBeLessThan(0.1);
});

testWithData("Fornax A is one source, whose Gaussians hold its pixels' flux, and is not taken for noise", async () => {
  const { outputs } = await findSources(imageFile('mwa-fornax-a'), { out: workspace().path('found') });
  const lobes = readRows(outputs.sources).reduce((a, b) => (b.Total_flux > a.Total_flux ? b : a));
  const { values } = readPixels(imageFile('mwa-fornax-a'));
  const rms = readPixels(outputs.rms).values;
  expect(Math.abs(lobes.Total_flux / lobes.Isl_Total_flux - 1)).toBeLessThan(0.05);
  expect(readPixels(outputs.mask).values.some((masked, pixel) => !masked && values[pixel] > 0.1)).toBe(false);
  // The pixels at the corners scatter by 0.009.
  expect(rms.reduce((a, b) => Math.max(a, b))).toBeLessThan(0.012);
});

const REFUSED = {
  'cutout-no-wcs-sidelobe.fits': ['give --pixel-arcsec and --centre-deg', { pixel_arcsec: 4, centre_deg: [250, -40] }],
  'askap-racs-10px.fits': ['give it with --noise-jy', { noise_jy: 3e-4 }],
};

testWithData('every image is processed, or refused with the option that then lets it be', async () => {
  const names = readdirSync(dataFile('radio/images')).filter((name) => name.endsWith('.fits'));
  expect(names.length).toBeGreaterThan(20);
  for (const name of names) {
    const search = (options) =>
      findSources(dataFile(`radio/images/${name}`), { out: workspace().path('found'), ...options });
    const [message, options] = REFUSED[name] ?? [];
    if (message) await expect(search({})).rejects.toThrow(message);
    const { outputs } = await search(options);
    expect(
      readPixels(outputs.rms).values.some((value) => value <= 0),
      name,
    ).toBe(false);
    const measures = readRows(outputs.sources).flatMap(({ RA, E_RA, Total_flux, E_Total_flux }) => [
      RA,
      E_RA,
      Total_flux,
      E_Total_flux,
    ]);
    expect(
      measures.filter((value) => !(value > 0 && value < Infinity)),
      name,
    ).toEqual([]);
  }
});
