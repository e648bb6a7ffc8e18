// The estimators of Wen et al. 2025, Nature Methods 22, 1454.
import { listPaths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { measured } from '../../../core/metric.js';
import { count } from '../../../core/words.js';
import type { Psm } from '../formats/psms.js';
import type { EntrapmentParameters } from './declarations.js';
import { fdpFigure } from './figures.js';
import { loadSearch, type Search } from './q-values.js';
import { spoilPsms } from './spoil.js';
import { readTraps, type Traps } from './traps.js';

/** Beyond it, the results are taken to be from another database. */
const MOST_UNKNOWN_SHARE = 0.1;
/** False matches that should have hit an entrapment. With this many and none that did, the chance is 2 in a billion. */
const SURE_HITS = 20;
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
  const lower = hits.length / accepted.length;
  const paired = traps.partnerOf ? (hits.length + alone + 2 * ahead) / accepted.length : Number.NaN;
  return { accepted: accepted.length, hits: hits.length, lower, combined: lower * (1 + 1 / traps.sizeRatio), paired };
}

/** A search of a database without the entrapments would pass, whatever its errors. */
function requireSameDatabase(path: string, { peptides, decoys }: Search, known: readonly Psm[], traps: Traps): void {
  if (known.length < (1 - MOST_UNKNOWN_SHARE) * peptides.length)
    throw new InputError(
      `${path}: ${peptides.length - known.length} of its ${peptides.length} peptides are not in the entrapment database; give the one that was searched`,
    );
  const expectedHits = (decoys * traps.sizeRatio) / (1 + traps.sizeRatio);
  if (expectedHits >= SURE_HITS && !known.some(traps.isTrap))
    throw new InputError(
      `${path}: it has ${decoys} decoys but no entrapment at any score, so another database was searched`,
    );
}

export async function run(parameters: EntrapmentParameters, context: Context): Promise<Products> {
  const traps = await readTraps(parameters, context);
  const search = await loadSearch(parameters, context);
  const known = search.peptides.filter((psm) => traps.isTrap(psm) !== undefined);
  requireSameDatabase(listPaths(context.inputs.psms)[0], search, known, traps);
  const discoveries = discoveriesOf(known, traps);
  const { q } = parameters;
  const { accepted, hits, lower, combined, paired } = estimate(discoveries, traps, q);
  const verdictOf = (upper: number): number => (Number.isNaN(upper) ? upper : upper <= q ? 1 : lower > q ? -1 : 0);
  const none = 'no peptide is accepted at this q-value';
  const unpaired = traps.partnerOf ? none : 'the entrapments are not shuffled targets';
  const unknown = search.peptides.length - known.length;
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
