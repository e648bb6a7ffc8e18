import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scoreEntrapment, scoreExpected, scorePsms } from '../../dist/proteomics.js';
import { parseFasta } from '../../src/kits/proteomics/formats/fasta.js';
import { digest } from '../../src/kits/proteomics/model/peptides.js';
import { competitionQ } from '../../src/kits/proteomics/score/q-values.js';
import { dataFile, tsv } from '../support/proteomics.js';
import { testWithData, workspace } from '../support/workspace.js';

const file = (content, name = 'table.tsv') => workspace().write(name, content);

test('a q-value is the least rate of any threshold that accepts the match', () => {
  const match = fc.record({ score: fc.nat(12), isDecoy: fc.boolean() });
  fc.assert(
    fc.property(fc.array(match), fc.nat(1), (matches, extra) => {
      const ranked = matches.toSorted((a, b) => b.score - a.score);
      const rateAt = (threshold) => {
        const [decoys, targets] = [true, false].map(
          (side) => ranked.filter((each) => each.score >= threshold && each.isDecoy === side).length,
        );
        return (decoys + extra) / targets;
      };
      const expected = ranked.map(({ score }) =>
        Math.min(1, ...ranked.filter((each) => each.score <= score).map((each) => rateAt(each.score))),
      );
      expect([...competitionQ(ranked, extra)]).toEqual(expected);
    }),
  );
});

// Comet's 78th target ties with its first decoy, so no threshold takes the one without the other.
testWithData.each([
  ['comet/c_ecoli.txt', 'RFYDAVSTFK', 77],
  ['comet/c_ecoli.pin', 'K.RFYDAVSTFK.I', 77],
  ['sage/BSA1.results.sage.tsv', 'YLC[+57.02]DNQDTISSK', 112],
])('%s gives the known count at 1%%', async (name, peptide, accepted) => {
  const { metrics, warnings } = await scoreExpected(dataFile(name), { peptides: [peptide, 'WWWWWWK'], level: 'psm' });
  expect(metrics).toMatchObject({ accepted_psms: accepted, recovered_peptides: 1, recovered_share: 0.5 });
  expect(warnings).toEqual(['not recovered: "WWWWWWK"']);
});

testWithData("Sage's own q-values count, at the level that is asked for", async () => {
  const { metrics } = await scoreExpected(dataFile('sage/BSA1.results.sage.tsv'), { peptides: 'YICDNQDTISSK' });
  expect(metrics).toMatchObject({ accepted_peptides: 0, recovered_peptides: 0 });
});

test.each([
  ['Peptide,Proteins,Score\nAAK,a,3\n', 'neither q-values nor decoys; search with decoys, or say how'],
  ['Peptide,Q-Value\nAAK,5\n', 'table.tsv:2: a match needs'],
  ['Peptide,Q-Value\nAAK,\n', 'table.tsv:2: a match needs'],
  ['peptide,proteins,score,spectral_angle\nAAK,a,1,1\n', "Sage's quantities"],
])('%j is refused', async (content, message) => {
  await expect(scoreExpected(file(content), { peptides: 'AAK' })).rejects.toThrow(message);
});

test('spectra compete by their whole id, and lower case marks a modified residue', async () => {
  const rows = [
    ['PEPmTIDEK', 'a', 3, 'x.1.1.2'],
    ['n[42]CCK', 'a', 2, 'x.2.2.2'],
    ['DDK', 'rev_a', 1, 'x.3.3.2'],
  ];
  const { metrics } = await scoreExpected(file(tsv([['Peptide', 'Proteins', 'Score', 'Scan'], ...rows])), {
    peptides: ['PEPMTIDEK', 'cck'],
  });
  expect(metrics).toMatchObject({ accepted_psms: 2, recovered_share: 1 });
});

describe('against truth', () => {
  const truth = file(
    tsv([
      ['run', 'scan', 'peptide', 'protein'],
      ['a', 1, 'AIK', 'p'],
      ['a', 2, 'CCK', 'p'],
      ['a', 3, 'DDK', ''],
      ['b', 1, 'AIK', 'p'],
      ['b', 2, 'EEK', 'p'],
    ]),
  );
  const rows = [
    ['a.mzML', 1, 'ALK', 0],
    ['a.mzML', 2, 'C[+57]CK', 0.01],
    ['a.mzML', 3, 'FFK', 0.01],
    ['b.mzML', 1, 'CCK', 0],
    ['b.mzML', 2, 'EEK', 0.02],
  ];
  const header = ['Run', 'Scan', 'Peptide', 'Q-Value'];

  test('a match is right by its spectrum, and a peptide by the sample', async () => {
    expect((await scorePsms(file(tsv([header, ...rows])), truth)).metrics).toEqual({
      ...{ accepted_psms: 4, psm_fdp: 2 / 4, psm_recall: 2 / 4 },
      ...{ accepted_peptides: 3, peptide_fdp: 1 / 3, peptide_recall: 2 / 3 },
    });
  });

  test('accepting nothing is no proportion of 0, and other spectra are refused', async () => {
    expect((await scorePsms(file(tsv([header, rows[4]])), truth)).metrics.psm_fdp).toHaveProperty('unavailable');
    await expect(scorePsms(file(tsv([header, ['a', 9, 'AAK', 0]])), truth)).rejects.toThrow(
      'scan 9 of a is no MS2 spectrum',
    );
  });
});

describe('entrapment', () => {
  const targets = ['ACDEFGK', 'CDEFGHK', 'DEFGHLK', 'EFGHLMK', 'FGHLMNK'];
  const traps = targets.map((peptide) => `${[...peptide.slice(0, -1)].reverse().join('')}K`);
  const fasta = file(`>t\n${targets.join('')}\n>entrap_t\n${traps.join('')}\n>rev_t\nKKAAAAAAAK\n`);
  const pairs = file(
    tsv([
      ['sequence', 'peptide_type', 'peptide_pair_index'],
      ...targets.flatMap((target, index) => [
        [target, 'target', index],
        [traps[index], 'p_target', index],
      ]),
    ]),
  );
  // One entrapment trails its target, one leads it, and one is alone.
  const order = [targets[0], traps[0], traps[1], targets[1], traps[2], targets[3], targets[4], targets[2]];
  const table = (peptides) =>
    file(
      tsv([
        ['Peptide', 'Proteins', 'Q-Value'],
        ...peptides.map((peptide, rank) => [peptide, 'P12345', (rank + 1) / 700]),
      ]),
    );

  test.each([[{ fasta }], [{ pairs }]])('the estimates follow their formulas', async (database) => {
    expect((await scoreEntrapment(table(order), database)).metrics).toEqual({
      ...{ judged_peptides: 7, entrapment_hits: 3, entrapment_ratio: 1 },
      ...{
        lower_bound_FDP: 3 / 7,
        combined_FDP: 6 / 7,
        paired_FDP: (3 + 1 + 2) / 7,
        verdict_combined: -1,
        verdict_paired: -1,
      },
    });
  });

  test('the verdict turns on the two bounds', async () => {
    const { metrics } = await scoreEntrapment(table([...targets, traps[0]]), { fasta, q: 0.2 });
    expect(metrics).toMatchObject({ lower_bound_FDP: 1 / 6, verdict_combined: 0, verdict_paired: 1 });
  });

  test('foreign proteins give a ratio, and no paired estimate', async () => {
    const foreign = file(`>t\n${targets.join('')}\n>entrap_t\n${traps[0]}\n`);
    const { metrics } = await scoreEntrapment(table([...targets, traps[0]]), { fasta: foreign });
    expect(metrics).toMatchObject({
      entrapment_ratio: 0.2,
      combined_FDP: expect.closeTo(1, 9),
      paired_FDP: { unavailable: expect.any(String) },
    });
  });

  test('a search that could not have hit an entrapment never passes', async () => {
    const { metrics } = await scoreEntrapment(table(targets), { fasta });
    for (const name of ['combined_FDP', 'verdict_paired'])
      expect(metrics[name].unavailable).toContain('none may have been searched');
    await expect(scoreEntrapment(table(targets), { fasta: file('>t\nAAAAAAAK\n') })).rejects.toThrow(
      'needs targets, and entrapments',
    );
    await expect(
      scoreEntrapment(table(targets), { fasta: file('>u\nAAAAAAAK\n>entrap_u\nCCCCCCCK\n') }),
    ).rejects.toThrow('5 of its 5 peptides');
  });

  testWithData('shuffled proteins have other peptides of the same residues, and decoys come last', async () => {
    const space = workspace();
    await space.cli(['proteomics', 'entrap', dataFile('fasta/crap.fasta'), '--out', 'e']);
    await space.cli(['proteomics', 'decoys', 'e/with-entrapments.fasta', '--out', 'd']);
    const proteins = parseFasta(space.read('d/with-decoys.fasta'), '');
    expect(proteins).toHaveLength(4 * 116);
    expect([...proteins[232].sequence].reverse().join('')).toBe(proteins[0].sequence);
    const [real, shuffled] = [0, 116].map((first) =>
      proteins.slice(first, first + 116).flatMap(({ sequence }) => digest(sequence)),
    );
    const sorted = (peptide) => [...peptide.replaceAll('I', 'L')].sort().join('');
    expect(shuffled.map(sorted)).toEqual(real.map(sorted));
    const long = shuffled.filter(({ length }) => length >= 7);
    expect(long.filter((peptide) => real.includes(peptide)).length / long.length).toBeLessThan(0.002);
    expect((await space.cli(['proteomics', 'entrap', 'd/with-decoys.fasta', '--out', 'x'])).stderr).toContain(
      'before any decoys',
    );
  });
});
