import { expect, test } from 'vitest';
import { QUANTITIES } from '../../src/kits/radio/formats/quantities.js';
import { readSourceList } from '../../src/kits/radio/formats/source-list.js';
import { python } from '../support/peers.js';
import { catalogue, dataFile, ROOT, testWithData, workspace } from '../support/workspace.js';

const PEERS = {
  pybdsf: { use: 'radio/pybdsf', launcher: ['env', 'A=1'], options: { rms_box: [60, 20] } },
  hebog: { use: 'radio/hebog', executable: '${HEBOG_PYTHON}' },
  aegean: { use: 'radio/aegean' },
};

for (const [name, workflow] of Object.entries(PEERS)) {
  test.skipIf(name === 'hebog' && !process.env.HEBOG_PYTHON)(
    `${name} is judged by every scorer, on an empty sky too`,
    async () => {
      const sky = { use: 'radio/sky', maps: true, size: [320, 256], snr: [20, 100], resolved_fraction: 0 };
      const { results, stdout } = await catalogue([
        {
          id: 'a',
          dataset: sky,
          reference: 'radio/find',
          workflow,
          scorers: ['radio/truth', 'radio/maps', 'radio/agreement'],
        },
        {
          id: 'empty',
          dataset: { ...sky, sources: 0 },
          workflow: { ...workflow, detection_sigma: 8 },
          scorers: ['radio/truth', 'radio/maps'],
        },
      ]).run();
      const { metrics, stages } = results.a;
      expect(metrics, stdout).toMatchObject({ completeness: 1, real_lost: 0, bright_recall: 1 });
      for (const small of ['flux_bias', 'position_error_median_beams', 'rms_error_median'])
        expect(Math.abs(metrics[small]), small).toBeLessThan(0.15);
      expect([metrics.mask_precision > 0.8, metrics.position_coverage > 0.2]).toEqual([true, true]);
      expect(stages.find(({ kind }) => kind === 'workflow').identity.version).toMatch(/^\d+\.\d+/);
      expect(results.empty.metrics, stdout).toMatchObject({ found_sources: 0, mask_islands: 0 });
    },
  );
}

test("a Python without the peer is named, and truthgate's stand-in is not taken for PyBDSF", async () => {
  const experiment = (id, more) => ({
    id,
    dataset: { use: 'radio/sky', size: 64 },
    workflow: { use: 'radio/pybdsf', ...more },
  });
  const { results } = await catalogue([
    experiment('bare', { executable: '/usr/bin/python3' }),
    experiment('stand-in', { env: { PYTHONPATH: `${ROOT}/python` } }),
  ]).run();
  expect(results.bare.error).toMatchObject({
    class: 'requirement',
    message: expect.stringContaining('pip install bdsf'),
  });
  expect(results['stand-in'].error.logTail).toContain('stand-in');
});

testWithData('published catalogues read as astropy reads them, in every form that it writes', () => {
  const space = workspace();
  const names = ['lotss-dr1-subset.srl', 'askap-racs-aegean_comp', 'pybdsf-reference.srl'];
  const paths = names.map((name) => dataFile(`radio/catalogues/${name}.fits`));
  const expected = python(
    `
from astropy.io import fits
from astropy.table import Table
result = []
for index, path in enumerate(given):
    table = Table.read(path)[:40]
    table.convert_bytestring_to_unicode()
    table.meta = {}
    for form in ["tabledata", "binary", "binary2"]:
        table.write(f"{index}.{form}", format="votable", tabledata_format=form)
    table.write(f"{index}.csv")
    other = Table({"RA": [1.0], "DEC": [2.0]})
    fits.HDUList([fits.PrimaryHDU(), fits.table_to_hdu(Table({"n": [1]})), fits.table_to_hdu(table), fits.BinTableHDU(other, name="OTHER")]).writeto(f"{index}.fits")
    value = lambda names, unit: next(float(table[n][39] * (table[n].unit.to(unit) if table[n].unit else 1)) for n in names if n in table.colnames)
    result.append({"ra": value(["RA", "ra"], "deg"), "ra_error": value(["E_RA", "err_ra"], "deg"), "total_flux": value(["Total_flux", "int_flux"], "Jy")})
print(json.dumps(result))`,
    paths,
    space.folder,
  );
  for (const [index, values] of expected.entries()) {
    for (const path of [
      paths[index],
      ...['tabledata', 'binary', 'binary2', 'csv', 'fits'].map((form) => space.path(`${index}.${form}`)),
    ])
      for (const [name, value] of Object.entries(values))
        expect(readSourceList(path)[QUANTITIES[name].field][39] / value, `${path} ${name}`).toBeCloseTo(1, 6);
    for (const hdu of [3, 'other']) expect(readSourceList(space.path(`${index}.fits`), { hdu }).count).toBe(1);
  }
});
