import { expect, test } from 'vitest';
import { repository } from '../support/git.js';
import { catalogue, shell } from '../support/workspace.js';

const because = 'b';
const usual = { recall: 0.9, error: 0.1, bias: -0.1, loose: 1, free: 5 };
const experiment = (metrics = {}, more = {}) => ({
  id: 'a',
  dataset: shell('echo 1 > data', { outputs: { data: 'data' } }),
  workflow: shell(
    `printf '${Object.entries({ ...usual, ...metrics })
      .map((row) => row.join(' '))
      .join('\\n')}' > metrics.tsv`,
  ),
  gates: { recall: { min: 0.5, because }, error: { max: 1, because } },
  metrics: { bias: { better: 'zero', tolerance: 0.05 }, loose: { better: 'higher', tolerance: '50%' } },
  ...more,
});
const other = { id: 'b', labels: 'slow', workflow: shell('true') };

async function afterChange(before, after) {
  const space = catalogue(before);
  await space.cli(['run', '--out', 'before']);
  space.write('experiments/a.yaml', JSON.stringify({ experiments: after }));
  return space;
}

test.each([
  ['nothing changes', [experiment()], 0, '0 regressions'],
  ['metrics move within their tolerance', [experiment({ recall: 0.895, bias: -0.14, loose: 0.6 })], 0, '0 regressions'],
  [
    'metrics get better',
    [experiment({ recall: 1, error: 0, bias: 0.01 })],
    0,
    'recall went from 0.9 to 1, which is no worse',
  ],
  ['a metric without a direction moves', [experiment({ free: 1 })], 0, 'free went from 5 to 1; to judge it'],
  ['a metric falls', [experiment({ recall: 0.8 })], 1, 'a: recall went from 0.9 to 0.8, beyond its tolerance of 0.009'],
  ['a metric rises', [experiment({ error: 0.2 })], 1, 'a: error went from 0.1 to 0.2, beyond'],
  ['a bias grows on the other side', [experiment({ bias: 0.2 })], 1, 'a: bias went from -0.1 to 0.2, beyond'],
  ['a metric is lost', [experiment({ free: 'NaN' })], 1, 'free was 5, and can no longer be measured'],
  [
    'the input changes',
    [experiment({}, { dataset: shell('echo 2 > data', { outputs: { data: 'data' } }) })],
    1,
    'its input changed (in.data)',
  ],
  ['the seed changes', [experiment({}, { seed: 2 })], 1, 'its input changed (seed 1 is now 2)'],
  ['the experiment fails', [experiment({ recall: 0.1 })], 1, 'a: it failed: recall = 0.1'],
  ['an experiment is new', [experiment(), other], 1, 'b: it is absent from the baseline'],
  ['an experiment is gone', [other], 1, 'a: it is in the baseline, but absent from this run'],
  ['an experiment is now skipped', [experiment({}, { requires: { variable: 'NOT_SET' } })], 1, 'is now skipped'],
])('when %s', async (_, after, code, message) => {
  const space = await afterChange([experiment()], after);
  const expected = { code, stdout: expect.stringContaining(message) };
  expect(await space.run(['--baseline', 'before'])).toMatchObject({
    ...expected,
    summary: { status: code ? 'failed' : 'passed' },
  });
  expect(await space.cli(['compare', 'before', 'run'])).toMatchObject(expected);
  expect(space.read('run/junit.xml').includes('<failure')).toBe(code === 1);
});

test('a run of some experiments is compared with the same ones of the baseline', async () => {
  const space = await afterChange([experiment(), other], [experiment(), other]);
  expect((await space.run(['a', '--baseline', 'before'])).code).toBe(0);
  expect((await space.cli(['run', '--label', 'slow', '--baseline', 'before'])).code).toBe(0);
  expect((await space.cli(['compare', 'before', 'run'])).code).toBe(1);
});

test('differences of code, reference and configuration explain, and do not fail', async () => {
  const version = (number) => [
    {
      id: 'a',
      reference: shell('true', { version: ['echo', `v${number}`] }),
      workflow: shell(`true ${number}`, { source: 'code' }),
    },
  ];
  const space = catalogue(version(1), { 'experiments/code': '1', '.gitignore': 'before\nrun\n' });
  const { commit } = repository(space);
  await space.cli(['run', '--out', 'before']);
  space.write('experiments/a.yaml', JSON.stringify({ experiments: version(2) }));
  space.write('experiments/code', '2');
  commit();
  const { code, summary } = await space.run(['--baseline', 'before']);
  expect(code).toBe(0);
  expect(summary.baseline.explanations.map(({ message }) => message.split(' was ')[0])).toEqual([
    'code: the commit',
    'reference: the version of reference',
    'code: the source of workflow',
    'configuration: reference.version',
    'configuration: workflow.run',
  ]);
});

test("a component's own direction and tolerance apply, and the catalogue overrides them", async () => {
  const radio = (detection_sigma, metrics) => [
    {
      id: 'a',
      dataset: { use: 'radio/sky', size: 256, sources: 36, snr: [10, 100] },
      workflow: { use: 'radio/find', detection_sigma },
      scorers: ['radio/truth'],
      metrics,
    },
  ];
  const space = await afterChange(radio(5), radio(20, { completeness_snr10: { tolerance: 0.9 } }));
  const { summary } = await space.run(['--baseline', 'before']);
  const worse = summary.baseline.regressions.map(({ metric }) => metric);
  expect(worse).toEqual(expect.arrayContaining(['completeness', 'matched_sources']));
  expect(worse).not.toEqual(expect.arrayContaining(['completeness_snr10']));
  expect(worse.filter((metric) => /sources|wall_s/.test(metric))).toEqual(['matched_sources']);
});

test('a baseline that is no run is refused before anything runs', async () => {
  const space = catalogue([{ id: 'a', workflow: shell('touch {here}/ran') }], {
    'cut/summary.json': '{"formatV',
    'new/summary.json': '{"formatVersion": 99}',
  });
  for (const [folder, message] of Object.entries({
    nowhere: 'does not exist',
    cut: 'is damaged',
    new: 'a newer truthgate',
  }))
    expect(await space.cli(['run', '--baseline', folder])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  expect(() => space.read('experiments/ran')).toThrow();
});

test('a slide of the worst seed is a regression, and rounding error far under a floor is none', async () => {
  const seeded = (worst, residual) => [
    {
      id: 'a',
      seeds: 3,
      workflow: shell(`[ {seed} = 3 ] && x=${worst} || x=1; printf "x $x\\nresidual ${residual}" > metrics.tsv`),
      gates: { x: { min: 0.5, because }, residual: { max: 1e-12, because } },
    },
  ];
  const { summary } = await (await afterChange(seeded(1, 1e-16), seeded(0.6, 3e-16))).run(['--baseline', 'before']);
  expect(summary.baseline.regressions).toMatchObject([
    { message: expect.stringContaining('x on the worst of 3 seeds went from 1 to 0.6') },
  ]);
});
