import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seededUniform } from '../../src/numerics/random.js';
import { findSteps } from '../../src/numerics/steps.js';
import { HISTORY_HEADER } from '../../src/records/history.js';
import { dataFile, testWithData, workspace } from '../support/workspace.js';

const uniform = seededUniform(1, 'history');
const normal = () => Math.sqrt(-2 * Math.log(1 - uniform(0, 1))) * Math.cos(uniform(0, 2 * Math.PI));
const series = (length, value) => Array.from({ length }, (_, night) => value(night));
const nameOf = (night) => `${new Date(Date.UTC(2020, 0, 1 + night)).toISOString().slice(0, 10)}_c${night}`;

/** `linesOf` gives a night's lines from the entry on. */
async function analysed(length, linesOf, commitOf = (night) => `c${night}`) {
  const text = series(length, (night) =>
    [...linesOf(night).map((cells) => ['t', ...cells]), ['(night)', '(night)', '(seconds)', 1, 'NA', 'NA', 'passed']]
      .map((cells) => `${[nameOf(night), commitOf(night), ...cells].join('\t')}\n`)
      .join(''),
  );
  const space = workspace({ 'history.tsv': HISTORY_HEADER + text.join('') });
  return {
    ...JSON.parse((await space.cli(['history', '.', '--json'])).stdout),
    text: (await space.cli(['history', '.'])).stdout,
  };
}
const entryLine = (name, status, seconds = 1) => [name, '(seconds)', seconds, 'NA', 'NA', status];
const metricLine = (name, value, min = 'NA', max = 'NA') => ['e', name, value, min, max, 'NA'];

test('failures are new, continuing, fixed or flaky', async () => {
  const stories = {
    new: '.......x',
    never: 'xxxxxxxx',
    gap: '....xx-x',
    waiting: '......x-',
    fixed: '...xxxx.',
    'fixed-again': '.x...xx.',
    'long-fixed': '.x......',
    flaky: '..x.x..x',
    'flaky-on-one-commit': 'x.....x.',
    'flaky-then-broken': 'x.x.xxxx',
    retried: '.......r',
    removed: '.....xx ',
  };
  const words = { '.': 'passed', x: 'failed', '-': 'not run', r: 'retried' };
  const { failures, text } = await analysed(
    8,
    (night) => [
      ...Object.entries(stories).flatMap(([name, story]) =>
        story[night] === ' ' ? [] : [entryLine(name, words[story[night]])],
      ),
      entryLine('(tier)', 'passed'),
    ],
    (night) => `c${Math.max(1, night)}`,
  );
  expect(failures.map(({ id, state }) => `${id} ${state}`)).toEqual([
    't/new new',
    't/never continuing',
    't/gap continuing',
    't/waiting continuing',
    't/fixed fixed',
    't/fixed-again fixed',
    't/flaky flaky',
    't/flaky-on-one-commit flaky',
    't/flaky-then-broken continuing',
    't/retried flaky',
  ]);
  expect(text).toContain('t/new (began in c6..c7)');
  expect(text).toContain(`t/gap (since ${nameOf(4)}, began in c3..c4)`);
});

test('an entry is slow by its own spread, and a step in time has its commits', async () => {
  const { slow, changePoints } = await analysed(40, (night) => [
    entryLine('steady', 'passed', night === 39 ? 130 : 100 + normal()),
    entryLine('erratic', 'passed', night === 39 ? 130 : 100 + 20 * Math.sin(night * 2)),
    entryLine('tiny', 'passed', night === 39 ? 0.2 : 0.01),
    entryLine('stepped', 'passed', (night < 20 ? 100 : 115) + normal()),
    entryLine('aborted', night < 30 ? 'passed' : 'failed', night < 30 ? 100 : 1),
  ]);
  expect(slow).toMatchObject([{ id: 't/steady', seconds: 130 }]);
  expect(changePoints).toMatchObject([
    { id: 't/stepped', from: { commit: 'c19' }, to: { commit: 'c20' }, after: expect.closeTo(115, -0.5) },
  ]);
});

test('drift is a slope toward a floor that it would soon reach, and neither a step nor noise', async () => {
  const { drifting, text } = await analysed(50, (night) => [
    metricLine('exact', night === 44 ? 500 : 100 - night, 41),
    metricLine('noisy', 0.2 * night + normal(), 'NA', 16),
    metricLine('away', night + normal(), -5),
    metricLine('distant', 1000 - night, 0),
    metricLine('stepped', (night < 30 ? 10 : 5) + 0.2 * normal(), 4),
    ...series(100, (number) => metricLine(`flat${number}`, normal(), -4)),
  ]);
  expect(drifting).toMatchObject([
    { metric: 'exact', nightsLeft: 10 },
    { metric: 'noisy', nightsLeft: expect.closeTo(31, -1.3) },
  ]);
  expect(text).toContain('t/e: exact = 51 would reach 41 in about 10 nights');
});

test('a clear step is found where it is, at any scale, and a lone spike changes nothing', () =>
  fc.assert(
    fc.property(
      fc.integer({ min: 8, max: 300 }),
      fc.integer({ min: 8, max: 300 }),
      fc.constantFrom(0, 0.05),
      fc.integer({ min: -9, max: 9 }),
      (before, after, noise, power) => {
        const values = series(
          before + after,
          (night) => 10 ** power * (3 + Number(night >= before) + noise * uniform(-1, 1)),
        );
        values[before - 5] *= 50;
        expect(findSteps(Float64Array.from(values)).map(({ index }) => index)).toEqual([before]);
      },
    ),
  ));

test('steps are found among exact values with spikes, and across levels of different size', () => {
  const stepsOf = (length, value) => findSteps(Float64Array.from(series(length, value))).map(({ index }) => index);
  expect(stepsOf(330, (night) => ([5, 120, 200].includes(night) ? 0 : night < 300 ? 0.95 : 0.9))).toEqual([300]);
  expect(stepsOf(260, (night) => (night < 200 ? 1e-3 : night < 230 ? 1e-9 : 1e-6) * (1 + 0.05 * normal()))).toEqual([
    200, 230,
  ]);
  expect(stepsOf(300, (night) => (night < 200 ? 10 : 100) * (1 + 0.02 * normal()))).toEqual([200]);
});

test('noise, even with moods that last, seldom shows a step', () => {
  for (const memory of [0, 0.5]) {
    const alarms = series(200, () => {
      let level = 0;
      const next = () => {
        level = memory * level + normal();
        return level;
      };
      return findSteps(Float64Array.from(series(365, next))).length;
    });
    expect(alarms.filter(Boolean).length).toBeLessThan(6);
  }
});

function readSeries(name) {
  const text = readFileSync(dataFile(`harness/series/${name}`), 'utf8');
  if (name.endsWith('.tsv'))
    return text
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => Number(line.split('\t')[1]));
  const { test_runs, series: values } = JSON.parse(text);
  return test_runs?.sort((a, b) => a[2] - b[2]).map((run) => run[3]) ?? values[0].raw ?? values;
}

testWithData.each([
  ['perfherder-runs1.json', [111], 0],
  ['perfherder-runs3.json', [24, 98], 0],
  ['perfherder-a11y.json', [152, 882], 2],
  ['perfherder-tp5rss.json', [995, 1167, 1178], 3, 959],
  ['tigerbeetle.tsv', [15, 71], 7, 10],
  ['tcpd-well_log.json', [179, 255, 281, 311, 343, 402, 412, 422, 432], 3, 238],
  ['tcpd-quality_control_1.json', [145], 0],
  ['tcpd-quality_control_5.json', [], 0],
  ['mongodb-small.json', [25, 114, 173, 198, 287], 4],
])('the steps in %s are %j', async (name, marked, mostOthers, spike = -9) => {
  const values = readSeries(name);
  const { changePoints } = await analysed(values.length, (night) => [metricLine('x', values[night])]);
  const found = changePoints.map(({ to }) => Number(to.commit.slice(1)));
  const isNear = (place, within) => found.some((index) => Math.abs(index - place) <= within);
  expect(marked.filter((place) => !isNear(place, 2))).toEqual([]);
  expect(found.length).toBeLessThanOrEqual(marked.length + mostOthers);
  expect(isNear(spike, 1)).toBe(false);
});
