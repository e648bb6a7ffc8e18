import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { describe, expect, test } from 'vitest';
import { scoreQuant } from '../../dist/proteomics.js';
import { dataFile, expectProteoBench, RUNS, tsv } from '../support/proteomics.js';
import { catalogue, testWithData, workspace } from '../support/workspace.js';

const module = 'dda-ion-qexactive';
const HEADER = ['Modified sequence', 'Charge', 'Proteins', ...RUNS];
const ROWS = [
  ['AAK', 2, 'a_HUMAN;b_HUMAN', 1.5, 3, 6, 1.5, 3, 6],
  ['CCK', 2, 'c_HUMAN', 800.125, 800.125, 800.125, 400.0625, 400.0625, 400.0625],
  ['DDK', 2, 'd_YEAST', 8, 8, '', 1, 1, 0],
  ['EEK', 3, 'e_ECOLI', 1, 1, 1, 4, 4, 4],
];
const CLEAN = tsv([HEADER, ...ROWS]);
const score = async (content, options = {}, name = 'table.txt') =>
  (await scoreQuant(workspace().write(name, content), { module, ...options })).metrics;

testWithData("every published table gives ProteoBench's numbers", async () => {
  const modules = {
    quant_lfq_DDA_ion_QExactive: module,
    quant_lfq_DDA_peptidoform: 'dda-peptidoform',
    quant_lfq_DIA_ion_AIF: 'dia-ion-aif',
  };
  const files = globSync('**/*.expected.json', { cwd: dataFile(''), absolute: true });
  expect(files.length).toBeGreaterThan(17);
  for (const file of files) {
    const expected = JSON.parse(readFileSync(file, 'utf8'));
    const { metrics } = await scoreQuant(join(dirname(file), expected.input), {
      module: modules[expected.module],
      levels: [1, 2, 3, 4, 5, 6],
      mapper: dataFile('proteobench/mapper.csv.gz'),
    });
    expectProteoBench(metrics, expected.results);
    if (expected.tool === 'AlphaPept') expect(metrics).toMatchObject({ nr_decoy_rows: 44, 'k1.nr_decoy_features': 37 });
  }
});

test('the metrics follow their definitions', async () => {
  // The log ratios are 0, 1, 3 and -2, where 0, 0, 1 and -2 are expected.
  const expected = {
    nr_feature: 4,
    median_abs_epsilon_global: 0.5,
    mean_abs_epsilon_global: 0.75,
    mean_abs_epsilon_eq_species: 2.5 / 3,
    median_log2_empirical_YEAST: 3,
    mean_abs_epsilon_precision_global: 0.25,
    variance_epsilon_global: 2.75 / 3,
    CV_median: 0,
    CV_q75: Math.sqrt(5.25) / 3.5 / 4,
    roc_auc: 1,
  };
  const metrics = await score(CLEAN, { levels: [5] });
  for (const [name, value] of Object.entries(expected)) expect(metrics[name], name).toBeCloseTo(value, 9);
  expect(metrics).toMatchObject({
    'k5.nr_feature': 3,
    'k5.mean_abs_epsilon_YEAST': { unavailable: expect.any(String) },
  });
});

test('neither the order of rows, the unit of intensity, nor splitting a row changes a score', async () => {
  const row = fc.tuple(
    fc.constantFrom('HUMAN', 'YEAST', 'ECOLI'),
    fc.array(fc.nat(1000), { minLength: 6, maxLength: 6 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(row, { maxLength: 30 }), async (drawn) => {
      const rows = [...ROWS, ...drawn.map(([species, values], index) => [`P${index}K`, 2, `x_${species}`, ...values])];
      const scaled = rows.map((cells) => cells.map((cell, column) => (column > 2 ? cell * 2 : cell)));
      const [first, second] = [
        await score(tsv([HEADER, ...rows])),
        await score(tsv([HEADER, ...scaled.toReversed(), ...scaled])),
      ];
      // Rounding decides the ties of the area under the curve.
      for (const [name, value] of Object.entries(first))
        if (name !== 'roc_auc')
          expect(second[name], name).toEqual(typeof value === 'number' ? expect.closeTo(value, 9) : value);
    }),
    { numRuns: 15 },
  );
});

const quoted = (rows, separator) => rows.map((row) => row.map((cell) => `"${cell}"`).join(separator)).join('\r\n');
const european = ROWS.map((row) =>
  row.map((cell) => (typeof cell === 'number' ? String(cell).replace('.', ',') : cell)),
);

test.each([
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['old Mac line ends', CLEAN.replaceAll('\n', '\r')],
  ['commas', CLEAN.replaceAll('\t', ',')],
  ['a European locale', `sep=;\r\n${quoted([HEADER, ...european], ';')}`],
  ['decimal commas between tabs', tsv([HEADER, ...european])],
  ['a title and empty rows', `Charge and Proteins, by run\n\n${CLEAN.replaceAll('\n', '\n\t\t\t\t\t\t\t\t\n\n')}`],
  ['another letter case', tsv([HEADER.map((name) => name.toUpperCase()), ...ROWS])],
  ['paths for runs', tsv([HEADER.map((name, column) => (column > 2 ? `D:\\raw\\${name}.mzML.gz` : name)), ...ROWS])],
  [
    "R's row names",
    quoted([HEADER, ...ROWS.map((row, index) => [index + 1, ...row.map((cell) => (cell === '' ? 'NA' : cell))])], '\t'),
  ],
  ['notes of several lines', tsv([[...HEADER, 'note'], ...ROWS.map((row) => [...row, '"say ""a""\nand\tb"'])])],
  ['gzip', gzipSync(CLEAN)],
])('a table with %s scores the same', async (_, content) => {
  expect(await score(content)).toEqual(await score(CLEAN));
});

test.each([
  ['\t', ['2,065,695.5', '945,269']],
  [';', ['2.065.695,5', '945.269']],
  [';', ['2 065 695,5', '945 269']],
  [';', ["2'065'695.5", '945269']],
])('between %j, %j have groups of thousands', async (separator, [large, small]) => {
  const rows = [HEADER, ['AAK', 2, 'a_HUMAN', small, small, '#NV', large], ['CCK', 2, 'a_YEAST', 1, 1, 1, 1, 1, 1]];
  const metrics = await score(tsv(rows).replaceAll('\t', separator));
  expect(metrics.mean_log2_empirical_HUMAN).toBeCloseTo(Math.log2(945_269 / 2_065_695.5), 9);
});

test('rows that straddle the blocks in which a file is read are whole', async () => {
  const rows = Array.from({ length: 30_000 }, (_, index) => [
    `P${index}K`,
    2,
    `${'x'.repeat(index % 97)}_YEAST`,
    2,
    2,
    2,
    1,
    1,
    1,
  ]);
  const metrics = await score(quoted([HEADER, ...rows], ','));
  expect(metrics).toMatchObject({ nr_feature: 30_000, mean_abs_epsilon_global: 0 });
});

test.each([
  [
    'a missing run',
    CLEAN.replace('B_Sample_Alpha_02', 'C'),
    /lacks the runs "LFQ_\w+B_Sample_Alpha_02", and has .*Condition_C"/,
  ],
  ['a missing column', CLEAN.replace('Charge', 'z2'), /lacks "Charge"; .* needs the columns .* and this has .*"z2"/],
  [
    'a run given twice',
    tsv([[...HEADER, `${RUNS[0]}.raw`], ...ROWS.map((row) => [...row, 1])]),
    /both .* could be the run/,
  ],
  ['no known column', 'a,b\n1,2\n', /"a", "b", are those of none of MaxQuant/],
  ['no species', CLEAN.replace(/_(HUMAN|YEAST|ECOLI)/g, ''), /no row has a protein with one of _HUMAN/],
  ['only a header', tsv([HEADER]), /no row with an intensity/],
  [
    'text for a number',
    CLEAN.replace('800.125', 'high'),
    /table.txt:3, column "LFQ\w+": "high" is not a finite number/,
  ],
  ['a cut in its last row', CLEAN.slice(0, -5), /table.txt:5: this row has 7 cells, but the header names 9/],
  ['decimal commas between commas', tsv([HEADER, ...european]).replaceAll('\t', ','), /this row has 11 cells/],
  [
    'a comma that may mark thousands',
    tsv([HEADER, ['AAK', 2, 'a_HUMAN', '800,125', 1, 1, 1, 1, 1]]),
    /could mark decimals or thousands/,
  ],
  [
    'points that may mark thousands',
    quoted([HEADER, ['AAK', 2, 'a_HUMAN', 1.234, 1, 1, 1, 1, 1]], ';'),
    /decimals or thousands/,
  ],
  ['two decimal marks', CLEAN.replace('1.5', '1,5'), /the decimal mark is unclear/],
  ['an open quote', CLEAN.replace('DDK', '"DDK'), /table.txt:4: this row never ends/],
  ['UTF-16', Buffer.from(CLEAN, 'utf16le'), /save it as UTF-8/],
  ['a cut in its gzip', gzipSync(CLEAN).subarray(0, -12), /damaged or cut short/],
  ['a broken workbook', 'PK\x03\x04 and no more', /no Excel workbook/],
  ['broken Parquet', 'PAR1 and no more', /Parquet file is damaged/],
])('a table with %s is refused', async (_, content, message) => {
  await expect(score(content)).rejects.toThrow(message);
});

describe('bare accessions', () => {
  const report = tsv([
    ['Run', 'Protein.Ids', 'Modified.Sequence', 'Precursor.Charge', 'Ms1.Normalised'],
    ...RUNS.flatMap((run, place) => [
      [run, 'P10001', 'AAK', 2, 8],
      [run, 'P00330', 'C(UniMod:4)K', 2, place < 3 ? 8 : 4],
      [run, 'P10001;P00330', 'DDK', 2, 8],
    ]),
  ]);
  const space = workspace({
    'report.tsv': report,
    'mapper.csv': 'description,gene_name\nsp|P10001|A_HUMAN,P10001\nsp|P00330|B_YEAST,P00330\n',
    'search.fasta': '>sp|P10001|A_HUMAN A\nAAK\n>P00330 B_YEAST\nCK\n>rev_sp|P10001|A_ECOLI\nKAA\n',
    'human.fasta': '>sp|P10001|A_HUMAN A\nAAK\n',
    'other.fasta': '>sp|P99999|A_HUMAN A\nAAK\n',
  });
  const call = (...more) =>
    space.cli(['proteomics', 'score', 'report.tsv', '--module', module, '--json', ...more], { TRUTHGATE_OFFLINE: '1' });

  test.each([
    ['--mapper', 'mapper.csv'],
    ['--fasta', 'search.fasta'],
  ])('get their species from %s', async (...flag) => {
    expect(JSON.parse((await call(...flag)).stdout).metrics).toMatchObject({
      nr_feature: 2,
      mean_abs_epsilon_global: 0,
      mean_abs_epsilon_ECOLI: null,
    });
  });

  test('are refused when nothing gives them one', async () => {
    expect(await call()).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/give --mapper or --fasta.*mapper.csv is not in the cache/),
    });
    expect((await call('--fasta', 'human.fasta')).stderr).toContain('the mapping has none of YEAST');
    expect(await call('--fasta', 'other.fasta')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('even after mapping'),
    });
  });
});

describe('an own design', () => {
  const table = tsv([
    ['peptide', 'charge', 'proteins', 'x.mzML', 'y.mzML', 'z.mzML'],
    ['AAK', 2, 'a_MOUSE', 3, 12, 1],
  ]);
  const options = { module: undefined, ratios: { MOUSE: 3 }, min_observations: 2 };
  const sdrf = tsv([
    ['source name', 'comment[data file]', 'Factor Value[dose]'],
    ['s', 'x.raw', 'high'],
    ['t', 'y.raw', 'High'],
    ['u', 'z.raw', 'low'],
  ]);
  const design = (content) => workspace().write('design.tsv', content);

  test('may be written inline, as a table or as SDRF', async () => {
    const forms = [
      { runs: { A: ['x', 'y'], B: 'z' } },
      { design: design('Run;Condition\nz;B\nx;A\ny;A\n') },
      { design: design(sdrf), conditions: ['high', 'low'] },
    ];
    for (const form of forms)
      expect((await score(table, { ...options, ...form })).mean_abs_epsilon_MOUSE).toBeCloseTo(1, 9);
  });

  test('leaves out the runs that it does not name, and must name species that are there', async () => {
    const numbered = table.replace(/x(.*)y(.*)\bz/, 'A_1$1A_2$2B_1');
    const runs = { A: 'A_2', B: 'B_1' };
    expect((await score(numbered, { ...options, runs })).mean_abs_epsilon_MOUSE).toBeCloseTo(2, 9);
    await expect(score(numbered, { ...options, runs: { A: 'x', B: 'y' } })).rejects.toThrow('lacks the runs');
    await expect(score(numbered, { ...options, runs, ratios: { MOUSE: 1, Yeast: 2 } })).rejects.toThrow(
      'no protein has "_Yeast"',
    );
  });

  test('must say which way the ratios go, and have each run once', async () => {
    await expect(score(table, { ...options, design: design(sdrf) })).rejects.toThrow('name A and B from "high", "low"');
    await expect(score(table, { ...options, runs: { A: ['x', 'y'], B: 'X.raw' } })).rejects.toThrow(
      'the run "x" twice',
    );
  });

  testWithData('may be a published SDRF', async () => {
    const conditions = [12_500, 125].map(
      (amount) => `CT=mixture;QY=${amount} amol;CN=UPS1;CV=Standards Research Group`,
    );
    const runs = [12_500, 125].flatMap((amount) =>
      [1, 2, 3].map((replicate) => `UPS1_${amount}amol_R${replicate}.mzML`),
    );
    const lfq = tsv([
      ['peptide', 'charge', 'proteins', ...runs],
      ['AAK', 2, 'a_MOUSE', 3, 3, 3, 1, 1, 1],
    ]);
    expect(
      (await score(lfq, { ...options, conditions, design: dataFile('sdrf/PXD001819.sdrf.tsv') }))
        .mean_abs_epsilon_global,
    ).toBeCloseTo(0, 9);
  });
});

test('imported results are scored, drawn and audited', async () => {
  const because = 'a reason';
  const gates = {
    nr_feature: { min: 4, because },
    median_abs_epsilon_global: { max: 0.6, because },
    median_log2_empirical_YEAST: { min: 2.5, max: 3.5, because },
    CV_median: { max: 0.1, because },
  };
  const workflow = { use: 'proteomics/import', quant: 'table.tsv', made_by: 'mine 1.0' };
  const space = catalogue([{ id: 'a', workflow, scorers: [{ use: 'proteomics/score', module }], gates }], {
    'experiments/table.tsv': CLEAN,
  });
  expect((await space.run()).code).toBe(0);
  expect(space.read('run/report.html')).toMatch(/Log ratio by species.*Ratio against intensity/);
  const { findings } = JSON.parse((await space.cli(['audit', '--json'])).stdout);
  expect(new Set(findings.map(({ outcome }) => outcome))).toEqual(new Set(['tripped']));
});
