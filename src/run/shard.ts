import type { Trial } from '../catalogue/plan.js';
import { InputError } from '../core/errors.js';
import { groupBy } from '../core/group.js';
import { DisjointSets } from '../numerics/disjoint-sets.js';
import type { Summary } from '../records/results.js';

/** Reads `I/N`. */
export function parseShard(text: string): { index: number; count: number } {
  const [index, count] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [0, 0];
  if (index < 1 || index > count)
    throw new InputError(`the shard "${text}" must be I/N, with I from 1 to N, such as 2/4`);
  return { index, count };
}

/** Trials that are joined by `needs`, however indirectly. */
function groupsOf<Item extends Pick<Trial, 'id' | 'needs'>>(trials: readonly Item[]): Item[][] {
  const places = new Map(trials.map(({ id }, place) => [id, place]));
  const sets = new DisjointSets(trials.length);
  for (const [place, { needs }] of trials.entries()) for (const id of needs) sets.join(place, places.get(id) ?? place);
  return [...groupBy(trials, ({ id }) => sets.find(places.get(id) ?? 0)).values()];
}

/**
 * Deals the trials out, longest first, each to the shard that has least so far. Every shard works this out for itself,
 * and so must be given the same earlier run. A trial that is not timed in it counts as the mean of those that are.
 */
export function dealShards<Item extends Pick<Trial, 'id' | 'needs'>>(
  trials: readonly Item[],
  count: number,
  earlier: Summary['experiments'] = {},
): Item[][] {
  const timed = new Map(
    trials.flatMap(({ id }) =>
      Object.hasOwn(earlier, id) && earlier[id].status !== 'skipped' && earlier[id].wallSeconds > 0
        ? [[id, earlier[id].wallSeconds]]
        : [],
    ),
  );
  const usualSeconds = [...timed.values()].reduce((sum, seconds) => sum + seconds, 0) / timed.size || 1;
  const groups = groupsOf(trials).map((members) => ({
    members,
    seconds: members.reduce((sum, { id }) => sum + (timed.get(id) ?? usualSeconds), 0),
  }));
  const loads = new Array<number>(count).fill(0);
  const shardOf = new Map<Item, number>();
  for (const { members, seconds } of groups.sort((a, b) => b.seconds - a.seconds)) {
    const lightest = loads.reduce((best, load, shard) => (load < loads[best] ? shard : best), 0);
    loads[lightest] += seconds;
    for (const member of members) shardOf.set(member, lightest);
  }
  const dealt = groupBy(trials, (trial) => shardOf.get(trial));
  return loads.map((_, shard) => dealt.get(shard) ?? []);
}
