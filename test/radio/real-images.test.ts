import { expect } from 'vitest';
import { findSources, scoreSources } from '../../src/radio.js';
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

testWithData.each([
  ['cutout-no-wcs-sidelobe', 'give --pixel-arcsec and --centre-deg'],
  ['askap-racs-10px', 'give it with --noise-jy'],
])('%s is refused', (name, message) =>
  expect(findSources(imageFile(name), { out: workspace().path('found') })).rejects.toThrow(message),
);
