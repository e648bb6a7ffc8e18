import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { simulateRuns } from '../../dist/proteomics.js';
import { python } from '../support/peers.js';
import { dataFile, readData } from '../support/proteomics.js';
import { catalogue, ROOT, testWithData, workspace } from '../support/workspace.js';

const because = 'a reason';
const SMALL = { proteins: 300, peptides: 200, foreign_peptides: 100, replicates: 1, minutes: 5 };
const files = (inputs) => ({ use: 'files', inputs });

test("OpenMS accepts the simulator's schema, vocabulary and index", async () => {
  const path = (await simulateRuns({ out: workspace().path('out'), ...SMALL })).spectra.A_1;
  const env = { ...process.env, OPENMS_DISABLE_UPDATE_CHECK: 'ON', OPENMS_HOME_PATH: workspace().folder };
  const said = (program, ...flags) => spawnSync(program, ['-in', path, ...flags], { env, encoding: 'utf8' }).stdout;
  expect(said('XMLValidator')).toContain('Success: the file is valid');
  const validation = said('FileInfo', '-v');
  expect(validation).toContain('Success - the file is semantically valid');
  expect(validation).not.toMatch(/Error|Failed|Warning/);
  expect(said('FileInfo', '-i')).toMatch(/Found a valid indexed mzML XML File with \d{3} spectra/);
});

test('masses, isotopes, elution and ratios are as Pyteomics and the truth have them', async () => {
  const exact = { peptides: 12, foreign_peptides: 0, noise_peaks: 0, variation: 0, mass_error_ppm: 0, cycle_s: 0.5 };
  const outputs = await simulateRuns({ out: workspace().path('out'), ...SMALL, ...exact });
  const script = `
import csv, hashlib
from pyteomics import mass, mzml
from psims.controlled_vocabulary.controlled_vocabulary import ControlledVocabulary, _use_vendored_psims_obo
vocabulary = ControlledVocabulary.from_obo(_use_vendored_psims_obo())
table = lambda role: list(csv.DictReader(open(given[role]), delimiter="\\t"))
runs = {name: list(mzml.MzML(path, cv=vocabulary)) for name, path in given["spectra"].items()}
ratios = {row["peptide"]: float(row["ratio"]) for row in table("truth.quant")}
residues = dict(mass.std_aa_comp, C=mass.Composition(formula="C5H8N2O2S"))
def area(run, mz):
    return sum(each["intensity array"][abs(each["m/z array"] - mz) < 1e-4].sum() for each in runs[run] if each["ms level"] == 1)
errors = {"precursor": [], "fragment": [], "ratio": [], "isotope": []}
for row in table("truth.psms"):
    peptide, spectrum = row["peptide"], runs[row["run"]][int(row["scan"]) - 1]
    ion = spectrum["precursorList"]["precursor"][0]["selectedIonList"]["selectedIon"][0]
    charge, mz = int(ion["charge state"]), ion["selected ion m/z"]
    mz_of = lambda part, kind, charge=1: mass.calculate_mass(sequence=part, ion_type=kind, charge=charge, aa_comp=residues)
    errors["precursor"].append(mz - mz_of(peptide, "M", charge))
    ions = np.array([mz_of(*ion) for cut in range(1, len(peptide)) for ion in ((peptide[:cut], "b"), (peptide[cut:], "y"))])
    errors["fragment"] += [abs(ions - found).min() for found in spectrum["m/z array"]]
    if area("A_1", mz) < 3e7: continue
    errors["ratio"].append(area("A_1", mz) / area("B_1", mz) / ratios[peptide] - 1)
    atoms = mass.Composition(sequence=peptide, aa_comp=residues)
    heavier = sum(count * mass.nist_mass[atom][light + 1][1] / mass.nist_mass[atom][light][1] for atom, count in atoms.items() for light in [round(mass.nist_mass[atom][0][0])])
    errors["isotope"].append(area("A_1", mz + 1.003355 / charge) / area("A_1", mz) / heavier - 1)
document, rest = open(given["spectra"]["A_1"], "rb").read().split(b"<fileChecksum>")
print(json.dumps({name: float(np.abs(values).max()) for name, values in errors.items()} | {"checksum": rest.startswith(hashlib.sha1(document + b"<fileChecksum>").hexdigest().encode())}))`;
  const worst = python(script, outputs);
  expect(Math.max(worst.precursor, worst.fragment)).toBeLessThan(1e-5);
  expect(Math.max(worst.ratio, worst.isotope)).toBeLessThan(0.03);
  expect(worst.checksum).toBe(true);
});

test('Comet identifies simulated spectra, and every scorer of matches has controls that bite', async () => {
  const space = catalogue([
    {
      id: 'a',
      dataset: { use: 'proteomics/simulate', ...SMALL },
      database: 'proteomics/entrap',
      workflow: { use: 'proteomics/comet', settings: join(ROOT, 'examples/proteomics/comet.params') },
      scorers: ['proteomics/truth', 'proteomics/entrapment'],
      gates: {
        peptide_recall: { min: 0.9, because },
        psm_fdp: { max: 0.04, because },
        lower_bound_FDP: { max: 0.03, because },
      },
    },
  ]);
  const { code, stdout } = await space.cli(['audit', '--json']);
  expect([code, JSON.parse(stdout).findings.map(({ outcome }) => outcome)]).toEqual([
    0,
    ['tripped', 'tripped', 'tripped'],
  ]);
});

testWithData('a matrix of spectra, databases and settings says what Comet cannot do, and why', async () => {
  const params = readData('comet/lowres.params');
  const ecoli = dataFile('mzml/Ecoli_MS2_small.mzML');
  const cell = (
    id,
    { spectra = ecoli, fasta = 'ecoli.fasta', settings = 'comet.params', before = ['proteomics/index'] },
  ) => ({
    id,
    dataset: files({ spectra }),
    database: files({ fasta }),
    workflow: [...before, { use: 'proteomics/comet', as: 'comet', settings }],
    scorers: [{ use: 'proteomics/expected', peptides: 'RFYDAVSTFK' }],
  });
  const faults = {
    unindexed: [{ before: [] }, 'format', 'it has no index; put proteomics/index'],
    vendor: [{ spectra: 'x.raw', before: [] }, 'format', "Thermo's own format"],
    cut: [{ spectra: 'cut.mgf', before: [] }, 'format', 'cut short'],
    'cut-gzip': [{ spectra: 'cut.mzML.gz', before: [] }, 'format', 'cut short'],
    'packed-spectra': [
      { spectra: dataFile('fasta/ecoli_k12_target_decoy.fasta.gz'), before: [] },
      'format',
      'unpack it',
    ],
    'packed-database': [{ fasta: dataFile('fasta/ecoli_k12_target_decoy.fasta.gz') }, 'format', 'packed database'],
    outdated: [{ settings: 'old.params' }, 'settings', 'from version unknown'],
    silent: [{ settings: 'silent.params' }, 'settings', 'output_txtfile = 1'],
    unrelated: [{ fasta: 'tiny.fasta' }, 'empty', 'matched none'],
  };
  const space = catalogue([cell('good', {}), ...Object.entries(faults).map(([id, [given]]) => cell(id, given))], {
    'experiments/ecoli.fasta': gunzipSync(readFileSync(dataFile('fasta/ecoli_k12_target_decoy.fasta.gz'))),
    'experiments/tiny.fasta': '>a\nGGK\n',
    'experiments/cut.mzML.gz': readFileSync(dataFile('mzml/BSA1.mzML.gz')).subarray(0, 300_000),
    'experiments/x.raw': Buffer.from([1, 0xa1, 70, 0]),
    'experiments/cut.mgf': readData('mgf/small.mgf').slice(0, 50_000),
    'experiments/comet.params': params.replace('num_results', 'num_resultz = 1\nnum_results'),
    'experiments/old.params': params.replace(/^.*\n/, ''),
    'experiments/silent.params': params.replace('output_txtfile = 1', 'output_txtfile = 0'),
  });
  const { results } = await space.run(['--jobs', '2']);
  expect(results.good.metrics).toMatchObject({ accepted_psms: 77, recovered_peptides: 1 });
  expect(results.good.stages.find(({ name }) => name === 'comet')).toMatchObject({
    identity: { version: '2019.01 rev. 5' },
    warnings: ['Comet does not know the setting "num_resultz", and ignores it'],
  });
  for (const [id, [, errorClass, message]] of Object.entries(faults))
    expect(results[id].error, id).toMatchObject({ class: errorClass, message: expect.stringContaining(message) });
});
