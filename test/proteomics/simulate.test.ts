import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { simulateRuns } from '../../dist/proteomics.js';
import { parseFasta } from '../../src/kits/proteomics/formats/fasta.js';
import { indexMzml } from '../../src/kits/proteomics/formats/mzml-index.js';
import { dataFile } from '../support/proteomics.js';
import { testWithData, workspace } from '../support/workspace.js';

const SMALL = { proteins: 30, peptides: 40, foreign_peptides: 10, replicates: 1, minutes: 2, noise_peaks: 5 };
const simulate = (more) => simulateRuns({ out: workspace().path('out'), ...SMALL, ...more });
const read = (path) => readFileSync(path, 'latin1');

function expectIndexed(text, spectra) {
  const offsets = [...text.matchAll(/<offset idRef="([^"]*)">(\d+)</g)];
  expect(offsets.filter(([, , offset]) => text.startsWith('<spectrum ', Number(offset)))).toHaveLength(spectra);
  for (const [, id, offset] of offsets) expect(text.slice(offset, text.indexOf('>', offset))).toContain(` id="${id}"`);
  expect(text.startsWith('<indexList ', Number(/<indexListOffset>(\d+)/.exec(text)[1]))).toBe(true);
}

test('a seed gives the same files, and its truth agrees with its database', async () => {
  const [first, again, other] = [await simulate({ seed: 3 }), await simulate({ seed: 3 }), await simulate({ seed: 4 })];
  expect(read(again.spectra.B_1) === read(first.spectra.B_1)).toBe(true);
  expect(read(other['truth.psms'])).not.toBe(read(first['truth.psms']));
  const proteins = parseFasta(read(first.fasta), '');
  const rows = read(first['truth.psms'])
    .split('\n')
    .slice(1, -1)
    .map((line) => line.split('\t'));
  expect(new Set(rows.map(([, , , protein]) => protein === ''))).toEqual(new Set([true, false]));
  for (const [, , peptide, protein] of rows)
    expect(
      proteins
        .filter(({ sequence }) => sequence.includes(peptide))
        .map(({ id }) => id)
        .join(),
    ).toBe(protein);
  expectIndexed(read(first.spectra.A_1), 80 + rows.filter(([run]) => run === 'A_1').length);
});

test('a sample that its database cannot supply is refused', async () => {
  await expect(simulate({ proteins: 1 })).rejects.toThrow('raise "proteins"');
});

testWithData.each([
  ['Ecoli_MS2_small.mzML', 139],
  ['BSA1.mzML.gz', 1684],
  ['tiny.pwiz.1.1.mzML', 4],
])('%s gets an index of its %i spectra', async (name, spectra) => {
  const path = workspace().path('indexed.mzML');
  expect(await indexMzml(dataFile(`mzml/${name}`), path)).toBe(spectra);
  expectIndexed(read(path), spectra);
});

test('indexing keeps every byte of the document, and refuses a cut one', async () => {
  const source = readFileSync((await simulate({ noise_peaks: 1000 })).spectra.A_1);
  const space = workspace({
    'whole.mzML.gz': gzipSync(source),
    'cut.mzML': source.subarray(0, 50_000),
    'other.mgf': 'BEGIN IONS',
  });
  const index = (name) => space.cli(['proteomics', 'index', name, '--out', `${name}-out`]);
  await index('whole.mzML.gz');
  expect(readFileSync(space.path('whole.mzML.gz-out/whole.mzML')).equals(source)).toBe(true);
  expect(await index('cut.mzML')).toMatchObject({ code: 2, stderr: expect.stringContaining('cut short') });
  expect((await index('other.mgf')).stderr).toContain('this is not mzML');
});

test('FASTA may be typed freely, but must be FASTA', () => {
  expect(parseFasta('; notes\n\n> a one\nac dk\n\nR*\n>b\nK', '')).toEqual([
    { id: 'a', description: 'one', sequence: 'ACDKR' },
    { id: 'b', description: '', sequence: 'K' },
  ]);
  expect(() => parseFasta('<html>', 'x')).toThrow('not FASTA');
  expect(() => parseFasta('>a\n>b\nK', 'x')).toThrow('">a" has no sequence');
});
