import { expect, test } from 'vitest';
import { wilcoxonRank } from '../../src/bench/statistics.js';
import { binomialCdf, binomialUpperCount, chanceUpperBound, studentTail } from '../../src/numerics/distributions.js';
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

test('the distributions behind a floor are those of scipy', () => {
  const counts = [
    [0, 20],
    [3, 50],
    [49, 50],
    [400, 1000],
    [120, 17_000],
    [5_000_100, 10_000_000],
  ];
  const tails = [1, 2, 5, 19, 200].flatMap((freedom) => [-1, 0.3, 3, 7].map((t) => [t, freedom]));
  const script = `
from scipy import stats
counts, tails = given
print(json.dumps([
    [stats.binom.cdf(k, n, (k + 1) / (n + 9)) for k, n in counts],
    [stats.beta.ppf(0.95, k + 1, n - k) for k, n in counts],
    [stats.binom.isf(0.00135, n, (k + 1) / (n + 9)) for k, n in counts],
    [stats.t.sf(t, freedom) for t, freedom in tails],
]))`;
  const ours = [
    counts.map(([k, n]) => binomialCdf(k, n, (k + 1) / (n + 9))),
    counts.map(([k, n]) => chanceUpperBound(k, n, 0.05)),
    counts.map(([k, n]) => binomialUpperCount(n, (k + 1) / (n + 9), 0.00135)),
    tails.map(([t, freedom]) => studentTail(t, freedom)),
  ];
  expect(ours).toEqual(
    python(script, [counts, tails]).map((values) => values.map((value) => expect.closeTo(value, 6))),
  );
});
