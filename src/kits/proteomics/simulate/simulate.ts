import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { writeFasta } from '../formats/fasta.js';
import { type Spectrum, writeMzml } from '../formats/mzml-writer.js';
import { type TrueSpectrum, writeRecords, writeTruePeptides, writeTrueSpectra } from '../formats/truth-tables.js';
import { type Acquisition, acquire } from './acquire.js';
import type { SimulateParameters } from './declaration.js';
import { makeProteome, makeSample } from './sample.js';

/** Passes the spectra on, and notes what each fragments. */
function* noting(spectra: Acquisition['spectra'], run: string, truth: TrueSpectrum[]): Iterable<Spectrum> {
  let scan = 0;
  for (const spectrum of spectra) {
    scan++;
    const { analyte } = spectrum;
    if (analyte) truth.push({ run, scan, peptide: analyte.peptide, protein: analyte.protein });
    yield spectrum;
  }
}

export async function run(parameters: SimulateParameters, { folder, seed }: Context): Promise<Products> {
  const proteome = makeProteome(parameters, seed);
  const sample = makeSample(proteome, parameters, seed);
  const runs = ['A', 'B'].flatMap((condition) =>
    Array.from({ length: parameters.replicates }, (_, index) => ({ run: `${condition}_${index + 1}`, condition })),
  );
  const [fasta, design, psms, quant] = ['database.fasta', 'design.tsv', 'true-psms.tsv', 'true-quant.tsv'].map((name) =>
    join(folder, name),
  );
  const spectra: Record<string, string> = {};
  const truth: TrueSpectrum[] = [];
  mkdirSync(join(folder, 'spectra'));
  for (const { run: name, condition } of runs) {
    const acquisition = acquire(sample, name, condition === 'A', parameters, seed);
    spectra[name] = join(folder, 'spectra', `${name}.mzML`);
    writeMzml(spectra[name], name, acquisition.count, noting(acquisition.spectra, name, truth));
  }
  writeFasta(fasta, proteome);
  writeRecords(design, ['run', 'condition'], runs);
  writeTrueSpectra(psms, truth);
  writeTruePeptides(
    quant,
    sample.filter(({ protein }) => protein),
  );
  return { outputs: { spectra, design, fasta }, truth: { psms, quant } };
}
