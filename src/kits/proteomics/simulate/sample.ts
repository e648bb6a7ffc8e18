// A random proteome, and the peptides of it that are in the sample.
import { InputError } from '../../../core/errors.js';
import { seededUniform, shuffled, type Uniform } from '../../../numerics/random.js';
import type { Protein } from '../formats/fasta.js';
import { peptideKey } from '../formats/psms.js';
import { digest, fragmentsMz, isotopeEnvelope, isSearchable, PROTON_DA, peptideMassDa } from '../model/peptides.js';
import type { SimulateParameters } from './declaration.js';

export interface Analyte {
  peptide: string;
  /** Both are empty for a foreign peptide. */
  protein: string;
  species: string;
  ratio: number;
  charge: number;
  mz: number;
  envelope: number[];
  apexSeconds: number;
  /** Its intensity at the apex, midway between the conditions. */
  abundance: number;
  /** Each with its share of the signal, which is the same in every run. */
  fragments: (readonly [mz: number, share: number])[];
}

/** About as often as in Swiss-Prot, in percent. */
const RESIDUES = Object.entries({
  ...{ A: 8, C: 1, D: 5, E: 7, F: 4, G: 7, H: 2, I: 6, K: 6, L: 10 },
  ...{ M: 2, N: 4, P: 5, Q: 4, R: 6, S: 7, T: 5, V: 7, W: 1, Y: 3 },
})
  .map(([residue, percent]) => residue.repeat(percent))
  .join('');
const ISOTOPES = 4;
const LOG10_ABUNDANCES = [5, 8] as const;

function randomProtein(uniform: Uniform): string {
  const residues = Array.from({ length: uniform(150, 700) }, () => RESIDUES[Math.floor(uniform(0, RESIDUES.length))]);
  return `M${residues.join('')}`;
}

export function makeProteome({ proteins, ratios }: SimulateParameters, seed: number): Protein[] {
  const uniform = seededUniform(seed, 'proteome');
  const species = Object.keys(ratios);
  return Array.from({ length: proteins }, (_, index) => ({
    id: `sp|SIM${String(index + 1).padStart(6, '0')}|P${index + 1}_${species[index % species.length]}`,
    description: 'Simulated protein',
    sequence: randomProtein(uniform),
  }));
}

function toAnalyte(
  peptide: string,
  protein: string,
  { ratios, minutes }: SimulateParameters,
  uniform: Uniform,
): Analyte {
  const species = protein.replace(/.*_/, '');
  // Long peptides carry more charge.
  const charge = uniform(10, 30) < peptide.length ? 3 : 2;
  const { b, y } = fragmentsMz(peptide);
  return {
    ...{ peptide, protein, species, ratio: ratios[species] ?? 1, charge },
    mz: peptideMassDa(peptide) / charge + PROTON_DA,
    envelope: isotopeEnvelope(peptide, ISOTOPES),
    apexSeconds: 60 * minutes * uniform(0.05, 0.95),
    abundance: 10 ** uniform(...LOG10_ABUNDANCES),
    fragments: [
      ...b.slice(1).map((mz) => [mz, 10 ** uniform(-3, -1.3)] as const),
      ...y.map((mz) => [mz, 10 ** uniform(-2.5, -1)] as const),
    ],
  };
}

/** Each peptide belongs to one protein, or to none. */
export function makeSample(proteome: readonly Protein[], parameters: SimulateParameters, seed: number): Analyte[] {
  const uniform = seededUniform(seed, 'sample');
  const owners = new Map<string, { peptide: string; protein: string } | undefined>();
  for (const { id: protein, sequence } of proteome)
    for (const peptide of digest(sequence).filter(isSearchable))
      owners.set(peptideKey(peptide), owners.has(peptideKey(peptide)) ? undefined : { peptide, protein });
  const unique = [...owners.values()].flatMap((owner) => owner ?? []);
  if (unique.length < parameters.peptides)
    throw new InputError(
      `${proteome.length} proteins have only ${unique.length} peptides; raise "proteins" or lower "peptides"`,
    );
  const chosen = shuffled(unique, uniform).slice(0, parameters.peptides);
  const total = parameters.peptides + parameters.foreign_peptides;
  while (chosen.length < total) {
    for (const peptide of digest(randomProtein(uniform)).slice(1, -1).filter(isSearchable)) {
      if (owners.has(peptideKey(peptide)) || chosen.length === total) continue;
      owners.set(peptideKey(peptide), undefined);
      chosen.push({ peptide, protein: '' });
    }
  }
  return chosen.map(({ peptide, protein }) => toAnalyte(peptide, protein, parameters, uniform));
}
