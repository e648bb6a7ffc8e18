import { seededUniform } from '../numerics/random.js';
import type { Comparison, Protocol } from '../records/comparison.js';
import {
  bootstrapEstimate,
  type Estimate,
  LEAST_PAIRS,
  LOOKS,
  pairedEstimate,
  verdictOf,
  wilcoxonRank,
} from './statistics.js';

export type Role = Comparison['order'][number];

/**
 * Times the two sides in pairs until there is a verdict or the budget is spent. A coin orders each pair, so that
 * neither drift nor going second favours a side. `time` runs one side once and gives its seconds.
 */
export async function timePairs(
  time: (role: Role) => Promise<number>,
  protocol: Protocol,
  order: Role[] = [],
): Promise<Estimate> {
  const { limit, method, seed } = protocol;
  const budget = protocol.pairs ?? (method === 'bootstrap' ? LEAST_PAIRS : undefined);
  const looks = budget ? [{ pairs: budget, rank: wilcoxonRank(budget) }] : LOOKS;
  const uniform = seededUniform(seed, 'bench');
  const seconds: Record<Role, number[]> = { baseline: [], candidate: [] };
  let estimate: Estimate = { ratio: Number.NaN };
  for (const { pairs, rank } of looks) {
    while (order.length < pairs) {
      const roles: Role[] = uniform(0, 1) < 0.5 ? ['baseline', 'candidate'] : ['candidate', 'baseline'];
      order.push(roles[0]);
      for (const role of roles) seconds[role].push(await time(role));
    }
    const ratios = seconds.candidate.map((candidate, pair) => candidate / seconds.baseline[pair]);
    estimate =
      method === 'bootstrap'
        ? bootstrapEstimate(seconds.baseline, seconds.candidate, uniform)
        : pairedEstimate(ratios, rank);
    if (verdictOf(estimate, limit) !== 'inconclusive') break;
  }
  return estimate;
}
