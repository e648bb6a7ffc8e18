import { median } from 'simple-statistics';
import { expect, test } from 'vitest';
import { readFitsTable } from '../../src/kits/radio/formats/fits-table.js';
import { readRows } from '../support/radio.js';
import { catalogue } from '../support/workspace.js';

test('PyBDSF sees the simulated sky as we do and has the same columns', async () => {
  const pybdsf = { name: 'pybdsf', step: 'radio/pybdsf' };
  const space = catalogue([
    {
      id: 'field',
      matrix: { finder: [{ name: 'ours', step: 'radio/find' }, pybdsf] },
      dataset: {
        use: 'radio/sky',
        size: 768,
        sources: 64,
        snr: [30, 300],
        resolved_fraction: 0.5,
        beam_px: [6, 4],
        beam_angle_deg: 25,
      },
      workflow: '{finder.step}',
      scorers: ['radio/truth'],
      gates: {
        completeness: { min: 1, because: 'all are bright' },
        position_error_median_beams: { max: 0.02, because: 'a wrong pixel convention gives 0.1 or more' },
        flux_bias: { min: -0.02, max: 0.02, because: 'a wrong beam area gives far more' },
      },
    },
  ]);
  const { code, stdout } = await space.run(['--no-skips']);
  expect(code, stdout).toBe(0);

  const product = (finder, name) => space.path(`run/field--${finder}/workflow/out/${name}.fits`);
  for (const name of ['sources', 'gaussians']) {
    const [ours, theirs] = ['ours', 'pybdsf'].map((finder) =>
      readFitsTable(product(finder, name)).columns.map(({ name, unit, type }) => [name, unit, type]),
    );
    expect(ours).toEqual(theirs);
  }
  // PyBDSF's island flux sums the bounding box. Ours sums the island, which holds 1 - 3/SNR of a Gaussian.
  const islandShares = readRows(product('ours', 'gaussians')).map(
    (row) => row.Isl_Total_flux / row.Total_flux / (1 - (3 * row.Isl_rms) / row.Peak_flux),
  );
  expect(Math.abs(median(islandShares) - 1)).toBeLessThan(0.005);

  const theirs = readRows(product('pybdsf', 'gaussians'));
  const pairs = readRows(product('ours', 'gaussians'))
    .filter((row) => row.DC_Maj > 1.3 * row.DC_Min && row.DC_Min > 0)
    .map((row) => [row, theirs.find(({ Xposn, Yposn }) => Math.hypot(Xposn - row.Xposn, Yposn - row.Yposn) < 0.5)])
    .filter(([, other]) => other);
  expect(pairs.length).toBeGreaterThan(10);
  for (const column of [
    'Maj',
    'Min',
    'PA',
    'DC_Maj',
    'DC_Min',
    'DC_PA',
    'Maj_img_plane',
    'PA_img_plane',

    'Peak_flux',
  ]) {
    expect(median(pairs.map(([ours, other]) => Math.abs(ours[column] / other[column] - 1))), column).toBeLessThan(0.02);
  }
});
