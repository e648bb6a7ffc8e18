// Which matches a search accepts, by its own q-values or by target-decoy competition.
import { listPaths } from '../../../core/artifact.js';
import type { Context } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { type Psm, readPsms } from '../formats/psms.js';
import type { Acceptance } from '../parameters.js';

/** The first with each key. */
export function firstOfEach(ranked: readonly Psm[], keyOf: (psm: Psm) => unknown): Psm[] {
  const seen = new Set<unknown>();
  return ranked.filter((psm) => seen.size < seen.add(keyOf(psm)).size);
}

/** For each match, best first: the least decoys over targets of any threshold that accepts it. Ties share a value. */
export function competitionQ(ranked: readonly Pick<Psm, 'score' | 'isDecoy'>[], extraDecoys: number): Float64Array {
  const q = new Float64Array(ranked.length);
  let decoys = 0;
  for (const [rank, { score, isDecoy }] of ranked.entries()) {
    if (isDecoy) decoys++;
    q[rank] = ranked[rank + 1]?.score === score ? 1 : Math.min(1, (decoys + extraDecoys) / (rank + 1 - decoys));
  }
  for (let rank = q.length - 2; rank >= 0; rank--) q[rank] = Math.min(q[rank], q[rank + 1]);
  return q;
}

function compete(ranked: readonly Psm[], extraDecoys: number): Psm[] {
  const winners = firstOfEach(ranked, (psm) => (psm.spectrum ? `${psm.run} ${psm.spectrum}` : psm));
  const peptideOf = ({ peptide, isDecoy }: Psm): string => (isDecoy ? `-${peptide}` : peptide);
  const best = firstOfEach(winners, peptideOf);
  const [psmQ, bestQ] = [winners, best].map((list) => competitionQ(list, extraDecoys));
  const peptideQ = new Map(best.map((psm, rank) => [peptideOf(psm), bestQ[rank]]));
  return winners.map((psm, rank) => ({ ...psm, psmQ: psmQ[rank], peptideQ: peptideQ.get(peptideOf(psm)) ?? 1 }));
}

export interface Search {
  /** Best first, each with both q-values. */
  targets: Psm[];
  /** The match that stands for each peptide, by rising q-value. */
  peptides: Psm[];
}

export async function loadSearch({ decoy_prefix, extra_decoys }: Acceptance, { inputs }: Context): Promise<Search> {
  const all = await readPsms(inputs.psms, decoy_prefix);
  // A decoy wins a tie, or the order of the rows would decide it.
  all.sort((a, b) => b.score - a.score || Number(b.isDecoy) - Number(a.isDecoy));
  const decoys = all.filter(({ isDecoy }) => isDecoy).length;
  const lackingQ = all.filter(({ psmQ }) => Number.isNaN(psmQ)).length;
  const [path] = listPaths(inputs.psms);
  if (lackingQ > 0 && lackingQ < all.length)
    throw new InputError(`${path}: only some of these tables have q-values; score each engine on its own`);
  if (lackingQ > 0 && decoys === 0)
    throw new InputError(
      `${path}: it has neither q-values nor decoys; search with decoys, or say how they are named with "decoy_prefix"`,
    );
  const targets = (lackingQ > 0 ? compete(all, extra_decoys) : all).filter(({ isDecoy }) => !isDecoy);
  for (const psm of targets) if (Number.isNaN(psm.peptideQ)) psm.peptideQ = psm.psmQ;
  const byQ = targets.toSorted((a, b) => a.peptideQ - b.peptideQ);
  return { targets, peptides: firstOfEach(byQ, ({ peptide }) => peptide) };
}

export function acceptedPsms({ targets }: Search, q: number): Psm[] {
  return targets.filter(({ psmQ }) => psmQ <= q);
}

export function acceptedPeptides({ peptides }: Search, q: number): Psm[] {
  return peptides.filter(({ peptideQ }) => peptideQ <= q);
}
