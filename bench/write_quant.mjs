// Writes table.tsv with random quantities, in the shape of Sage's lfq.tsv or of DIA-NN's 60-column report: TOOL ROWS.
import { openSync, writeSync } from 'node:fs';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

const [tool, rows] = [process.argv[2], Number(process.argv[3])];
const generator = xoroshiro128plus(1);
const random = () => uniformFloat64(generator);
const pick = (items) => items[Math.floor(random() * items.length)];
const runs = (method) =>
  ['A', 'B'].flatMap((side) => [1, 2, 3].map((n) => `LFQ_Orbitrap_${method}_Condition_${side}_Sample_Alpha_0${n}`));

/** The accessions are real ones of each species, which ProteoBench's mapper knows. */
const SPECIES = [
  ['HUMAN', 1, 'P04075'],
  ['HUMAN', 1, 'P49327'],
  ['YEAST', 2, 'P32324'],
  ['ECOLI', 0.25, 'P0A6F5'],
];

function feature(cysteine) {
  const [species, ratio, accession] = pick(SPECIES);
  const residues = Array.from({ length: 7 + random() * 15 }, () => pick('ACDEFGHILMNPQSTVWY')).join('');
  const amount = 10 ** (5 + 3 * random());
  const intensities = [ratio, ratio, ratio, 1, 1, 1].map((factor) => amount * factor * 2 ** (random() - 0.5));
  return { species, accession, intensities, peptide: `${residues.replaceAll('C', cysteine)}K`, charge: pick([2, 3]) };
}

const fillers = (count) => Array.from({ length: count }, () => (1000 * random()).toPrecision(6));

function* sage() {
  yield [
    'peptide',
    'charge',
    'proteins',
    'q_value',
    'score',
    'spectral_angle',
    ...runs('DDA').map((run) => `${run}.mzML`),
  ];
  for (;;) {
    const { peptide, charge, species, intensities } = feature('C[+57.0215]');
    const protein = Math.floor(random() * 9000);
    yield [
      peptide,
      charge,
      `sp|Q${protein}|P${protein}_${species}`,
      random(),
      random(),
      random(),
      ...intensities.map((value) => (random() < 0.1 ? 0 : value)),
    ];
  }
}

function* diann() {
  const others = (first, count) => Array.from({ length: count }, (_, index) => `Other.${first + index}`);
  yield [
    'File.Name',
    'Run',
    'Protein.Ids',
    ...others(0, 10),
    'Modified.Sequence',
    'Precursor.Charge',
    ...others(10, 12),
    'Precursor.Normalised',
    ...others(22, 30),
    'Fragment.Quant.Raw',
    'Fragment.Correlations',
  ];
  for (;;) {
    const { peptide, charge, accession, intensities } = feature('C(UniMod:4)');
    const [before, between, after, fragments] = [fillers(10), fillers(12), fillers(30), fillers(12).join(';')];
    for (const [place, run] of runs('AIF').entries())
      if (random() > 0.1)
        yield [
          `/data/${run}.raw`,
          run,
          accession,
          ...before,
          peptide,
          charge,
          ...between,
          intensities[place].toPrecision(6),
          ...after,
          fragments,
          fragments,
        ];
  }
}

const [file, source] = [openSync('table.tsv', 'w'), tool === 'Sage' ? sage() : diann()];
for (let left = rows + 1; left > 0; left -= 1000)
  writeSync(file, Array.from({ length: Math.min(left, 1000) }, () => `${source.next().value.join('\t')}\n`).join(''));
