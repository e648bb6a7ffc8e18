// The estimators of Wen et al. 2025, Nature Methods 22, 1454.
import { listPaths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { measured } from '../../../core/metric.js';
import { count } from '../../../core/words.js';
import type { Psm } from '../formats/psms.js';
import type { EntrapmentParameters } from './declarations.js';
import { fdpFigure } from './figures.js';
import { loadSearch } from './q-values.js';
import { spoilPsms } from './spoil.js';
import { readTraps, type Traps } from './traps.js';

/** Beyond it, the results are taken to be from another database. */
const MOST_UNKNOWN_SHARE = 0.1;
const NO_TRAPS = 'no entrapment is matched at any score, so none may have been searched; give the unfiltered results';
const VERDICTS = ['invalid', 'inconclusive', 'valid'];

interface Discovery {
  q: number;
  isTrap: boolean;
  /** For an entrapment, the q-value of its target, and whether that ranks lower. */
  partnerQ: number;
  beatsPartner: boolean;
}

function discoveriesOf(peptides: readonly Psm[], { isTrap, partnerOf }: Traps): Discovery[] {
  const ranks = new Map(peptides.map(({ peptide }, rank) => [peptide, rank]));
  return peptides.map((psm, rank) => {
    const trapped = isTrap(psm) === true;
    const partnerRank = (trapped ? ranks.get(partnerOf?.(psm) ?? '') : undefined) ?? Infinity;
    const partnerQ = peptides[partnerRank]?.peptideQ ?? Infinity;
    return { q: psm.peptideQ, isTrap: trapped, partnerQ, beatsPartner: rank < partnerRank };
  });
}

function estimate(
  discoveries: readonly Discovery[],
  traps: Traps,
  q: number,
): Record<'accepted' | 'hits' | 'lower' | 'combined' | 'paired', number> {
  const accepted = discoveries.filter((each) => each.q <= q);
  const hits = accepted.filter(({ isTrap }) => isTrap);
  const alone = hits.filter(({ partnerQ }) => partnerQ > q).length;
  const ahead = hits.filter(({ partnerQ, beatsPartner }) => partnerQ <= q && beatsPartner).length;
  // A search of a database without the entrapments would pass, whatever its errors.
  const judged = discoveries.some(({ isTrap }) => isTrap) ? accepted.length : Number.NaN;
  const lower = hits.length / judged;
  const paired = traps.partnerOf ? (hits.length + alone + 2 * ahead) / judged : Number.NaN;
  return { accepted: accepted.length, hits: hits.length, lower, combined: lower * (1 + 1 / traps.sizeRatio), paired };
}

export async function run(parameters: EntrapmentParameters, context: Context): Promise<Products> {
  const search = await loadSearch(parameters, context);
  const traps = await readTraps(search.peptides, parameters, context);
  const known = search.peptides.filter((psm) => traps.isTrap(psm) !== undefined);
  const unknown = search.peptides.length - known.length;
  if (unknown > MOST_UNKNOWN_SHARE * search.peptides.length)
    throw new InputError(
      `${listPaths(context.inputs.psms)[0]}: ${unknown} of its ${search.peptides.length} peptides are not in the entrapment database; give the one that was searched`,
    );
  const discoveries = discoveriesOf(known, traps);
  const { q } = parameters;
  const { accepted, hits, lower, combined, paired } = estimate(discoveries, traps, q);
  const verdictOf = (upper: number): number => (Number.isNaN(upper) ? upper : upper <= q ? 1 : lower > q ? -1 : 0);
  const none = accepted > 0 ? NO_TRAPS : 'no peptide is accepted at this q-value';
  const unpaired = traps.partnerOf ? none : 'the entrapments are not shuffled targets';
  const verdict = VERDICTS[verdictOf(traps.partnerOf ? paired : combined) + 1] ?? 'unavailable';
  const curves = (['lower', 'combined', ...(traps.partnerOf ? (['paired'] as const) : [])] as const).map((name) => [
    name,
    (claimed: number) => estimate(discoveries, traps, claimed)[name],
  ]);
  return {
    metrics: {
      judged_peptides: accepted,
      entrapment_hits: hits,
      entrapment_ratio: traps.sizeRatio,
      lower_bound_FDP: measured(lower, none),
      combined_FDP: measured(combined, none),
      paired_FDP: measured(paired, unpaired),
      verdict_combined: measured(verdictOf(combined), none),
      verdict_paired: measured(verdictOf(paired), unpaired),
    },
    warnings: unknown > 0 ? [`left out: ${count(unknown, 'peptide')} that the database does not have`] : undefined,
    figures: context.wantsFigures
      ? [fdpFigure('Entrapment estimates', `The claim of ${q} is ${verdict}.`, q, Object.fromEntries(curves))]
      : undefined,
  };
}

export async function spoil(control: string, parameters: EntrapmentParameters, context: Context): Promise<string> {
  return spoilPsms(control, (await loadSearch(parameters, context)).targets, context);
}
