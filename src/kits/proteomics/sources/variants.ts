// Databases with proteins added that cannot be in the sample.
import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { seededUniform, shuffled } from '../../../numerics/random.js';
import { type Protein, readFasta, writeFasta } from '../formats/fasta.js';
import { peptideKey } from '../formats/psms.js';
import { DECOY_NAME } from '../formats/species.js';
import { digest, isSearchable } from '../model/peptides.js';
import type { DecoyParameters, EntrapParameters } from './declarations.js';

const MOST_SHUFFLES = 20;
/** With K, R and P held in place, trypsin cuts the shuffled protein where it cuts the real one. */
const MOVABLE = /[^KRP]/g;

async function readTargets(context: Context, role: string, mark: string, remedy: string): Promise<Protein[]> {
  const path = singlePath(context.inputs, role);
  const proteins = await readFasta(path);
  const added = proteins.find(({ id }) => DECOY_NAME.test(id) || id.startsWith(mark));
  if (added) throw new InputError(`${path}: it already has entries such as "${added.id}"; ${remedy}`);
  return proteins;
}

function extended({ folder }: Context, name: string, proteins: readonly Protein[]): Products {
  const fasta = join(folder, name);
  writeFasta(fasta, proteins);
  return { outputs: { fasta } };
}

export async function addDecoys({ prefix }: DecoyParameters, context: Context): Promise<Products> {
  const targets = await readTargets(context, 'fasta', prefix, 'search it as it is');
  const decoys = targets.map((protein) => ({
    ...protein,
    id: prefix + protein.id,
    sequence: [...protein.sequence].reverse().join(''),
  }));
  return extended(context, 'with-decoys.fasta', [...targets, ...decoys]);
}

/** A peptide gets the same partner wherever it occurs: if possible, one that is no other peptide. */
function shuffleProteins(targets: readonly Protein[], seed: number): Protein[] {
  const uniform = seededUniform(seed, 'entrapment');
  const taken = new Set(targets.flatMap(({ sequence }) => digest(sequence).filter(isSearchable).map(peptideKey)));
  const partners = new Map<string, string>();
  const partnerOf = (peptide: string): string => {
    const key = peptideKey(peptide);
    let partner = partners.get(key);
    if (partner) return partner;
    for (let tries = 0; !partner || (tries < MOST_SHUFFLES && taken.has(peptideKey(partner))); tries++) {
      const residues = shuffled(peptide.match(MOVABLE) ?? [], uniform);
      partner = peptide.replace(MOVABLE, () => residues.pop() ?? '');
    }
    if (isSearchable(partner)) taken.add(peptideKey(partner));
    partners.set(key, partner);
    return partner;
  };
  return targets.map((protein) => ({ ...protein, sequence: digest(protein.sequence).map(partnerOf).join('') }));
}

export async function addEntrapments({ tag }: EntrapParameters, context: Context): Promise<Products> {
  const remedy = 'add entrapments once, and before any decoys';
  const targets = await readTargets(context, 'fasta', tag, remedy);
  const traps = context.inputs.foreign
    ? await readTargets(context, 'foreign', tag, remedy)
    : shuffleProteins(targets, context.seed);
  return extended(context, 'with-entrapments.fasta', [
    ...targets,
    ...traps.map((protein) => ({ ...protein, id: tag + protein.id })),
  ]);
}
