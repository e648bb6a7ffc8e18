import { expect, test } from 'vitest';
import { wilcoxonRank } from '../../src/bench/statistics.js';
import { python } from '../support/peers.js';

test("each bound's rank is the highest at which scipy's exact test stays within 5%", () => {
  const cases = [5, 6, 9, 17, 24, 40].map((pairs) => [pairs, wilcoxonRank(pairs)]);
  const script = `
from scipy.stats import wilcoxon
def chance(pairs, positive_sum):
    signed = []
    for rank in range(pairs, 0, -1):
        signed.append(rank if rank <= positive_sum else -rank)
        positive_sum -= max(signed[-1], 0)
    return wilcoxon(signed, alternative="less", method="exact").pvalue
print(json.dumps([[chance(pairs, rank - 1), chance(pairs, rank)] for pairs, rank in given]))`;
  for (const [within, beyond] of python(script, cases)) expect([within <= 0.05, beyond > 0.05]).toEqual([true, true]);
});
