import { expect, test } from 'vitest';
import { scoreSources } from '../../src/radio.js';
import { readRows, simulate } from '../support/radio.js';
import { workspace } from '../support/workspace.js';

const ARCSEC = 1 / 3600;
const table = (header, rows) => [header, ...rows.map((row) => row.join(','))].join('\n');

function score(found, truth, options = { radius_arcsec: 5 }) {
  const space = workspace({ 'found.csv': found, 'truth.csv': truth });
  return scoreSources(space.path('found.csv'), space.path('truth.csv'), options);
}

const TRUTH = table('RA,DEC,Total_flux,SNR', [
  [0, 60, 1, 50],
  [1, 60, 2, 12],
  [2, 60, 1, 10],
  [3, 60, 1, 5.5],
]);

test('counts, errors and ratios are those worked out by hand', async () => {
  // Across RA 0, where 4 seconds of RA are 2 on the sky; then a source found twice; then a stray.
  const found = table('RA,DEC,Total_flux', [
    [-4 * ARCSEC, 60, 1.1],
    [1, 60 + 4 * ARCSEC, 9],
    [1, 60 + ARCSEC, 2.6],
    [2, 60 + 6 * ARCSEC, 1],
  ]);
  expect(await score(found, TRUTH)).toMatchObject({
    true_sources: 4,
    matched_sources: 2,
    false_sources: 2,
    completeness: 0.5,
    completeness_snr10: 2 / 3,
    completeness_snr10_20: 0.5,
    completeness_snr5_6: 0,
    completeness_snr6_7: { unavailable: 'no true source has such an SNR' },
    reliability: 0.5,
    position_error_median_arcsec: expect.closeTo(1.5, 5),
    flux_bias: expect.closeTo(0.2, 9),
    peak_flux_bias: { unavailable: 'the catalogue has no Peak_flux column' },
  });
});

test('one detection cannot stand for two sources, and a row without a position is false', async () => {
  const truth = table('RA,DEC', [
    [10, 0],
    [10, 2 * ARCSEC],
  ]);
  expect(
    await score(
      table('RA,DEC', [
        [10, ARCSEC],
        ['nan', 'nan'],
      ]),
      truth,
    ),
  ).toMatchObject({ completeness: 0.5, reliability: 0.5 });
});

test('an empty catalogue has no reliability, rather than a perfect one', async () => {
  expect(await score('RA,DEC\n', TRUTH)).toMatchObject({
    completeness: 0,
    reliability: { unavailable: 'nothing was found' },
  });
});

test.each([
  'My sources\n\ndec;ra;Total flux [mJy]\r\n60,0;1,0;2500\r\n;;\r\n',
  '\ufeff"RA (deg)","Dec (deg)","int_flux"\n"1","60","2.5"\n',
  '# made by a finder\n\n# Source_id, RA, DEC, Total_flux, S_Code\n   0,  1.0, 60.0, 2.5, S  \n',
  'RA,DEC,Total_flux\n[deg],[deg],[mJy]\n1,60,2500\n',
  'RA   DEC   Total_flux\n1.0  60.0  2.5E+00\n',
  'RA\tDEC\tTotal_flux\n361\t60\t2.5\n',
])('%j scores like the clean table', async (found) => {
  expect(await score(found, TRUTH)).toMatchObject({ found_sources: 1, matched_sources: 1, flux_bias: 0.25 });
});

test.each([
  ['x,y\n1,2', 'no line names the columns RA and DEC'],
  ['RA,DEC\n1,2\n3', 'found.csv:3: this row has 1 values'],
  ['RA,DEC\n12:70:00,2', 'found.csv:2: RA: "12:70:00" is not a number'],
  ['Name,RA,DEC\nA,1,2\nTotal,,', 'found.csv:3: this row has no position'],
  ['RA,DEC\n100,200', 'must be in degrees'],
  ['RA,DEC,Total_flux [K]\n1,2,3', 'cannot be converted'],
])('%j is refused', (found, message) => expect(score(found, TRUTH)).rejects.toThrow(message));

test('the image supplies the beam and hides the sources that it does not show', async () => {
  const placed = [
    [20, 20],
    [50, 50],
    [90, 20],
  ].map(([x, y]) => ({ x, y, snr: 20 }));
  const { image, truth } = await simulate({ size: 64, placed, blanks: [{ x: [45, 55], y: [45, 55] }] });
  const rows = readRows(truth).map(({ RA, DEC }) => [RA, DEC]);
  const found = table('RA,DEC', [[rows[0][0], rows[0][1] + 3 * ARCSEC]]);
  await expect(score(found, table('RA,DEC', rows), {})).rejects.toThrow('states no beam');
  expect(await score(found, table('RA,DEC', rows), { image })).toMatchObject({
    true_sources: 1,
    completeness: 1,
    position_error_median_beams: expect.closeTo(0.4, 5),
  });
});

test('exact pairs are not broken up to hide a miss, nor taken by a faint neighbour', async () => {
  const along = (header, ...rows) =>
    table(
      header,
      rows.map(([arcsec, ...rest]) => [10, arcsec * ARCSEC, ...rest]),
    );
  expect(await score(along('RA,DEC', [4], [8], [12]), along('RA,DEC', [0], [4], [8]))).toMatchObject({
    matched_sources: 2,
  });
  const truth = along('RA,DEC,Peak_flux,SNR', [-0.8, 2, 2], [1.2, 100, 100]);
  expect(await score(along('RA,DEC,Peak_flux', [0, 101]), truth)).toMatchObject({ completeness_snr10: 1 });
});

test('true sources without an SNR cannot drop out of a completeness', async () => {
  const { completeness_snr10 } = await score('RA,DEC\n1,1', 'RA,DEC,SNR\n1,1,20\n2,2,nan');
  expect(completeness_snr10).toEqual({ unavailable: 'some true sources have no SNR' });
});
