// Which peptides of a search are entrapments, and which target each was made from.
import { singlePath } from '../../../core/artifact.js';
import type { Context } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { readFasta } from '../formats/fasta.js';
import { type Psm, peptideKey } from '../formats/psms.js';
import { isDecoyName } from '../formats/species.js';
import { openSimpleTable } from '../formats/table.js';
import { digest, isSearchable } from '../model/peptides.js';
import type { EntrapmentParameters } from './declarations.js';

export interface Traps {
  /** Entrapment peptides over target ones. */
  sizeRatio: number;
  /** Nothing for a peptide that the database lacks. */
  isTrap(psm: Psm): boolean | undefined;
  /** Absent unless each entrapment was made from a target. */
  partnerOf?(psm: Psm): string | undefined;
}

const KEY_RESIDUES = 5;

/** Five bits for each of the last five residues. */
function rolled(key: number, residue: number): number {
  return ((key << 5) | (residue & 31)) & (2 ** (5 * KEY_RESIDUES) - 1);
}

/** Where each peptide first occurs, in one pass over the proteins. */
function locate(
  peptides: readonly Psm[],
  proteins: readonly [id: string, sequence: string][],
): Map<string, { id: string; start: number }> {
  const byStart = groupBy(peptides, ({ peptide }) => Buffer.from(peptide.slice(0, KEY_RESIDUES)).reduce(rolled, 0));
  const places = new Map<string, { id: string; start: number }>();
  for (const [id, sequence] of proteins)
    for (let end = 0, key = 0; end < sequence.length; end++) {
      key = rolled(key, sequence.charCodeAt(end));
      const [start, candidates] = [end + 1 - KEY_RESIDUES, byStart.get(key)];
      if (!candidates || start < 0) continue;
      for (const { peptide } of candidates)
        if (!places.has(peptide) && sequence.startsWith(peptide, start)) places.set(peptide, { id, start });
    }
  return places;
}

async function fromFasta(
  path: string,
  peptides: readonly Psm[],
  { tag, decoy_prefix }: EntrapmentParameters,
): Promise<Traps> {
  const proteins = (await readFasta(path)).filter(({ id }) => !isDecoyName(id, decoy_prefix));
  const sequences = new Map(proteins.map(({ id, sequence }) => [id, sequence.replaceAll('I', 'L')]));
  const sides = groupBy(sequences, ([id]) => id.includes(tag));
  const [traps, targets] = [sides.get(true) ?? [], sides.get(false) ?? []];
  const [trapPeptides, targetPeptides] = [traps, targets].map(
    (side) => new Set(side.flatMap(([, sequence]) => digest(sequence).filter(isSearchable))),
  );
  const ownPeptides = [...trapPeptides].filter((peptide) => !targetPeptides.has(peptide)).length;
  if (ownPeptides === 0 || targetPeptides.size === 0)
    throw new InputError(
      `${path}: it needs targets, and entrapments with "${tag}" in their names; proteomics/entrap adds them`,
    );
  const originOf = (id: string): string | undefined => sequences.get(id.replace(tag, ''));
  // By sequence, since programs shorten the names of proteins. Targets come first, as a peptide that both have is theirs.
  const places = locate(peptides, [...targets, ...traps]);
  const partnerOf = ({ peptide }: Psm): string | undefined => {
    const { id = '', start = 0 } = places.get(peptide) ?? {};
    return originOf(id)?.slice(start, start + peptide.length);
  };
  const isPaired =
    traps.length === targets.length && traps.every(([id, { length }]) => originOf(id)?.length === length);
  return {
    sizeRatio: ownPeptides / targetPeptides.size,
    isTrap: ({ peptide }) => places.get(peptide)?.id.includes(tag),
    partnerOf: isPaired ? partnerOf : undefined,
  };
}

/** In the columns that FDRBench writes and ProteoBench publishes. */
async function fromPairs(path: string): Promise<Traps> {
  const [table, columns] = await openSimpleTable(
    path,
    ['sequence', 'peptide_type', 'peptide_pair_index'],
    'a list of pairs',
  );
  const [sequence, type, index] = columns;
  const [targets, trapPairs, targetOfPair] = [new Set<string>(), new Map<string, number>(), new Map<number, string>()];
  await table.each(columns, (row) => {
    const [peptide, kind] = [peptideKey(row.text(sequence)), row.text(type).toLowerCase()];
    if (kind === 'p_target') trapPairs.set(peptide, row.number(index));
    if (kind !== 'target') return;
    targets.add(peptide);
    targetOfPair.set(row.number(index), peptide);
  });
  if (targets.size === 0 || trapPairs.size === 0)
    throw new InputError(
      `${path}: its peptide_type must be "target" for some rows and "p_target" for their entrapments`,
    );
  return {
    sizeRatio: trapPairs.size / targets.size,
    isTrap: ({ peptide }) => (targets.has(peptide) ? false : trapPairs.has(peptide) || undefined),
    partnerOf: ({ peptide }) => targetOfPair.get(trapPairs.get(peptide) ?? Number.NaN),
  };
}

export function readTraps(
  peptides: readonly Psm[],
  parameters: EntrapmentParameters,
  { inputs }: Context,
): Promise<Traps> {
  if (inputs.pairs) return fromPairs(singlePath(inputs, 'pairs'));
  if (inputs.fasta) return fromFasta(singlePath(inputs, 'fasta'), peptides, parameters);
  throw new InputError('nothing tells which peptides are entrapments; give the "fasta" that was searched, or "pairs"');
}
