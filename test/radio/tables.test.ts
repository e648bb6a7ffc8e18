import { expect, test } from 'vitest';
import { readSourceList } from '../../src/kits/radio/formats/source-list.js';
import { catalogue, dataFile, testWithData, workspace } from '../support/workspace.js';

const first = (path) => {
  const { count, ...list } = readSourceList(path);
  return { count, ...Object.fromEntries(Object.entries(list).map(([name, values]) => [name, values?.[0]])) };
};

testWithData.each(['txt', 'xml'])("Selavy's %s is in mJy", (form) => {
  expect(first(dataFile(`radio/catalogues/sim-askap-vast-epoch01.selavy.${form}`))).toMatchObject({
    count: 4,
    raDeg: 149.983325,
    decDeg: -29.977778,
    peakFluxJy: expect.closeTo(2.002257017, 8),
    totalFluxJy: expect.closeTo(2.001231634, 8),
    deconvolvedMajorDeg: expect.closeTo(0.14 / 3600, 9),
  });
});

test.each(
  Object.entries({
    'LoTSS as CSV': 'Source_Name,RA,E_RA,DEC,Total_flux,Mosaic_ID\nx,10,3.6,20,5,P1',
    "CASDA's names": 'col_ra_deg_cont,col_dec_deg_cont,col_ra_err,col_flux_int\n10,20,3.6,5',
    'ECSV with notes on a column':
      '# %ECSV 1.0\n# ---\n# datatype:\n# - {name: RA, unit: h}\n# - {name: E_RA, unit: arcsec}\n# - name: Total_flux\n#   unit: mJy\n#   meta: !!omap\n#   - {ucd: phot.flux}\nRA DEC E_RA Total_flux\n0.666666666666667 20 3.6 5\n',
    'units in a comment': '# RA DEC E_RA Total_flux\n# [deg] [deg] [arcsec] [mJy]\n10 20 3.6 5',
    "VizieR's VOTable": `<v:VOTABLE xmlns:v="x"><v:TABLE>${Object.entries({
      RAJ2000: '&quot;h:m:s&quot;',
      DEJ2000: 'deg',
      e_RAJ2000: 'arcsec',
      Stotal: 'mJy',
    })
      .map(([name, unit]) => `<v:FIELD name="${name}" unit="${unit}"/>`)
      .join(
        '',
      )}<v:TR><v:TD>00 40 00.0</v:TD><v:TD>20</v:TD><v:TD>3.6</v:TD><v:TD><![CDATA[5]]></v:TD></v:TR></v:TABLE></v:VOTABLE>`,
  }),
)('%s has its units', (_, text) => {
  const { raDeg, decDeg, raErrorDeg, totalFluxJy } = first(workspace().write('t', text));
  expect([raDeg, decDeg, raErrorDeg, totalFluxJy]).toEqual(
    [10, 20, 0.001, 0.005].map((value) => expect.closeTo(value, 10)),
  );
});

test.each([
  ['<VOTABLE><TABLE><FIELD name="RA"/><FIELD name="DEC"/><TR><TD>1</TD>', {}, 'not a whole VOTable'],
  [
    '<VOTABLE><TABLE><FIELD name="RA"/><FIELD name="DEC"/><TR><TD>1</TD></TR></TABLE></VOTABLE>',
    {},
    'row 1 has 1 values',
  ],
  [
    '<VOTABLE><TABLE><FIELD name="RA" datatype="double"/><BINARY><STREAM encoding="base64">AAAA</STREAM></BINARY></TABLE></VOTABLE>',
    {},
    'damaged',
  ],
  ['RA,DEC,flux\n1,2,3', { columns: { total_flux: 'flx' } }, 'no column "flx"'],
  ['RA,DEC,flux\n1,2,3', { units: { total_flux: 'mJy' } }, 'name it in "columns"'],
  ['RA,DEC\n1,2', { hdu: 2 }, 'not FITS'],
])('a bad table %# is refused', (text, layout, message) => {
  expect(() => readSourceList(workspace().write('t', text), layout)).toThrow(message);
});

test('radio/table makes any table known, as a result or as truth', async () => {
  const files = (side, name) => ({ use: 'files', [side]: { sources: `../${name}` } });
  const { results } = await catalogue(
    [
      {
        id: 'a',
        dataset: [
          files('truth', 'true.csv'),
          { use: 'radio/table', truth: true, columns: { ra: 'l', dec: 'm', total_flux: 'S' } },
        ],
        workflow: [
          files('inputs', 'found.csv'),
          {
            use: 'radio/table',
            columns: { ra: 'alpha', dec: 'delta', total_flux: 'f' },
            units: { ra: 'rad', dec: 'arcmin', total_flux: 'uJy' },
          },
        ],
        scorers: [{ use: 'radio/truth', radius_arcsec: 1 }],
      },
    ],
    { 'true.csv': 'l,m,S\n180,1,0.002', 'found.csv': `alpha;delta;f\n${Math.PI};60;3000` },
  ).run();
  expect(results.a.metrics).toMatchObject({ completeness: 1, flux_bias: expect.closeTo(0.5, 9) });
});
