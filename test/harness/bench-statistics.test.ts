import { expect, test } from 'vitest';
import { timePairs } from '../../src/bench/pairs.js';
import { fitScaling } from '../../src/bench/scaling.js';
import { bootstrapEstimate, LOOKS, pairedEstimate, verdictOf, wilcoxonRank } from '../../src/bench/statistics.js';
import { seededUniform } from '../../src/numerics/random.js';

test('the estimate and its bounds match the reference vector', () => {
  const ratios = [1.02, 0.98, 1.07, 1.01, 1.04, 0.99, 1.03, 1.35, 1.0, 1.05, 0.97, 1.06];
  expect(pairedEstimate(ratios, 12)).toEqual({
    ratio: expect.closeTo(1.024793, 6),
    bounds: { lower: expect.closeTo(0.994987, 6), upper: expect.closeTo(1.144334, 6) },
  });
});

test('ranks are one above the tabulated critical values, and each look spends a third of the error', () => {
  expect([4, 5, 10, 20, 30].map((pairs) => wilcoxonRank(pairs))).toEqual([0, 1, 11, 61, 152]);
  expect(
    LOOKS.map(({ pairs }) => wilcoxonRank(pairs, 0.0175) >= LOOKS.find((look) => look.pairs === pairs).rank),
  ).toEqual([true, true, true]);
});

/** The share of each verdict over many simulated comparisons with 3% noise. */
async function verdictShares(trueRatio, { drift = 0, outliers = 0, memory = 0, goingSecond = 0 }, comparisons = 4000) {
  const uniform = seededUniform(1, 'simulation');
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform(0, 1))) * Math.cos(uniform(0, 2 * Math.PI));
  const shares = { pass: 0, fail: 0, inconclusive: 0 };
  for (let seed = 0; seed < comparisons; seed++) {
    let [runs, noise] = [0, 0];
    const time = async (role) => {
      noise = memory * noise + Math.sqrt(1 - memory ** 2) * 0.03 * normal();
      const slowed = (uniform(0, 1) < outliers ? uniform(1.2, 2) : 1) * (1 + goingSecond * (runs % 2));
      return (role === 'candidate' ? trueRatio : 1) * Math.exp(noise + drift * runs++) * slowed;
    };
    shares[verdictOf(await timePairs(time, { limit: 1.05, method: 'wilcoxon', seed }), 1.05)] += 1 / comparisons;
  }
  return shares;
}

test.each([{}, { drift: 0.01 }, { outliers: 0.1 }, { memory: 0.8 }, { drift: 0.01, outliers: 0.1, goingSecond: 0.05 }])(
  'on the limit, with %j, at most 5%% of verdicts fail and at most 5%% pass',
  async (conditions) => {
    const { fail, pass } = await verdictShares(1.05, conditions);
    expect(Math.max(fail, pass)).toBeLessThanOrEqual(0.05);
  },
);

test('identical code passes, and a tenth slower fails', async () => {
  expect((await verdictShares(1, {}, 500)).pass).toBeGreaterThan(0.99);
  expect((await verdictShares(1.1, {}, 500)).fail).toBeGreaterThan(0.98);
});

test('the bootstrap bounds a ratio of medians by what resampling can reach', () => {
  // A resampled median of five is their least or most 5.8% of the time.
  expect(bootstrapEstimate([2, 2, 2, 2, 2], [1, 2, 3, 4, 5], seededUniform(1, 'test'))).toEqual({
    ratio: 1.5,
    bounds: { lower: 0.5, upper: 2.5 },
  });
});

test('fits recover a linear cost, a power law and the serial share', () => {
  const point = (size, threads) => {
    const metrics = {
      'linear.wall_s': (0.5 + 2 * size) * (0.2 + 0.8 / threads),
      'square.wall_s': size ** 2,
      'linear.peak_mib': 40 + 3 * size,
    };
    return { size, threads, metrics };
  };
  const expected = {
    'linear.fixed_s': 0.5,
    'linear.per_unit_s': 2,
    'linear.fixed_mib': 40,
    'linear.per_unit_mib': 3,
    'square.exponent': 2,
    'linear.speedup': 2.5,
    'linear.efficiency': 0.625,
    'linear.serial_share': 0.2,
    'square.serial_share': 1,
  };
  const metrics = fitScaling([1, 2, 4, 8].flatMap((size) => [1, 2, 4].map((threads) => point(size, threads))));
  for (const [name, value] of Object.entries(expected)) expect(metrics[name], name).toBeCloseTo(value, 9);
});
