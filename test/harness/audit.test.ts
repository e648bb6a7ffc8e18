import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repository } from '../support/git.js';
import { catalogue, ROOT, shell, workspace } from '../support/workspace.js';

const because = 'a reason';
const gives = (lines) => shell(`printf '${lines}' > metrics.tsv`);
const audit = async (space, ...args) => {
  const { code, stdout } = await space.cli(['audit', '--json', ...args]);
  return { code, ...JSON.parse(stdout) };
};
const outcomes = ({ findings }) =>
  findings.map(({ metric, outcome, control }) => [metric, outcome, control].filter(Boolean).join(' '));

test('every gate of the fast examples is tripped by a control', async () => {
  const { code, findings } = await audit(
    workspace(),
    '--dir',
    join(ROOT, 'examples'),
    '--label',
    'fast',
    '--jobs',
    '2',
  );
  expect(code).toBe(0);
  expect(new Set(findings.map(({ outcome }) => outcome))).toEqual(new Set(['tripped', 'cost']));
});

test("each of the radio scorer's controls trips a fair gate, and shows up one that cannot fail", async () => {
  const experiment = (id, gates) => ({
    id,
    dataset: { use: 'radio/sky', size: 256, sources: 36, snr: [20, 100] },
    workflow: 'radio/find',
    scorers: ['radio/truth'],
    gates: Object.fromEntries(Object.entries(gates).map(([metric, gate]) => [metric, { ...gate, because }])),
  });
  const space = catalogue([
    experiment('fair', {
      completeness: { min: 0.6 },
      false_sources: { max: 5 },
      position_error_p95_beams: { max: 0.3 },
      flux_bias: { min: -0.2, max: 0.2 },
      flux_scatter: { max: 0.2 },
    }),
    experiment('idle', { completeness: { min: 0.4 }, reliability: { min: 0 }, flux_bias: { min: -0.9, max: 0.2 } }),
  ]);
  const report = await audit(space, '--jobs', '2');
  expect(report.code).toBe(1);
  expect(outcomes(report)).toEqual([
    'completeness tripped drop-rows',
    'false_sources tripped add-false-rows',
    'position_error_p95_beams tripped shift-positions',
    'flux_bias tripped scale-up',
    'flux_bias tripped scale-down',
    'flux_scatter tripped scatter-fluxes',
    'completeness failed drop-rows',
    'reliability failed add-false-rows',
    'flux_bias tripped scale-up',
    'flux_bias failed scale-down',
  ]);
});

test('gates that no control covers are listed, and costs need none', async () => {
  const space = catalogue([
    { id: 'a', workflow: gives('x 1'), gates: { x: { min: 0, because }, 'workflow.wall_s': { max: 99, because } } },
  ]);
  const { code, stdout } = await space.cli(['audit']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^a: no control covers x experiments\/a\.yaml:\d+$/m);
  expect(stdout).not.toContain('wall_s');
});

const gated = { workflow: gives('x 1'), gates: { x: { min: 1, because } } };
test.each([
  ['no gate', { workflow: gives('x 1') }, 'it has no gate'],
  [
    'a control that changes nothing',
    { ...gated, controls: { c: { env: { A: 1 } } } },
    'the control c does not trip x = 1',
  ],
  [
    'a control that only crashes',
    { ...gated, controls: { c: { workflow: shell('false') } } },
    'gave no metrics to judge',
  ],
  [
    'a control aimed at no gate',
    { ...gated, controls: { c: { workflow: gives('x 0'), trips: 'y' } } },
    'y, which has no gate',
  ],
  [
    'a gate that always fails',
    { ...gated, workflow: gives('x 0'), controls: { c: { workflow: gives('x 0') } } },
    'fails with nothing spoiled',
  ],
  ['a control that reports nothing', { ...gated, controls: { c: { workflow: shell('true') } } }, 'gave no x to judge'],
  ['nothing but skips', { ...gated, requires: { variable: 'NOT_SET' } }, 'nothing could be audited'],
])('the audit fails on %s', async (_, experiment, message) => {
  expect(await catalogue([{ id: 'a', ...experiment }]).cli(['audit'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(message),
  });
});

test("an experiment's controls may change a step, a matrix value or the result, on all its seeds", async () => {
  const space = catalogue([
    {
      id: 'a',
      seeds: 3,
      matrix: { n: [5] },
      workflow: shell('echo {n} > n', { outputs: { n: 'n' }, as: 'count' }),
      scorers: [shell('echo x $(cat {in.n}) > metrics.tsv')],
      gates: { x: { min: 5, over: 'median', because } },
      controls: {
        step: { count: { run: ['sh', '-c', 'echo 1 > n'] } },
        axis: { matrix: { n: 2 } },
        result: { spoil: shell('expr $(cat {in.n}) - 1 > n', { outputs: { n: 'n' } }) },
      },
    },
    { id: 'own-floor', workflow: gives('y 2 1 T min'), controls: { c: { workflow: gives('y 0 1 T min') } } },
  ]);
  const report = await audit(space);
  expect(report.findings.map(({ message }) => message.split(',')[0])).toEqual([
    'step trips x = 1',
    'axis trips x = 2',
    'result trips x = 4',
    'c trips y = 0',
  ]);
  expect(report.code).toBe(0);
});

describe('--since', () => {
  const yaml = (gates, more = {}) =>
    JSON.stringify({
      experiments: [
        { id: 'a', workflow: shell('false'), gates, ...more },
        { id: 'b', ...gated },
      ],
    });
  const x = (gate) => ({ x: { because, ...gate } });
  const start = (text = yaml(x({ min: 5, max: 9 }))) => {
    const space = catalogue(text);
    const repo = repository(space);
    repo.git('tag', 'then');
    return {
      ...repo,
      space,
      change: (...parts) => space.write('experiments/a.yaml', yaml(...parts)),
      code: async () => (await audit(space, '--since', 'then')).code,
    };
  };

  test.each([
    ['tightened', 0, x({ min: 6, max: 8 })],
    ['lowered', 1, x({ min: 4, max: 9 })],
    ['raised', 1, x({ min: 5, max: 10 })],
    ['lowered with a new reason', 0, x({ min: 4, max: 9, because: 'another' })],
    ['lowered with a full stop added', 1, x({ min: 4, max: 9, because: 'A reason.' })],
    ['robbed of a side', 1, x({ min: 5 })],
    ['removed', 1, {}],
    ['removed with its experiment', 1, x({ min: 5, max: 9 }), { id: 'other' }],
    ['kept in each cell of a new matrix', 0, x({ min: 5, max: 9 }), { matrix: { n: [1, 2] } }],
    [
      'lowered in one cell',
      1,
      x({ min: 5, max: 9 }),
      { matrix: { n: [1, 2] }, overrides: [{ when: { n: 2 }, gates: x({ min: 1 }) }] },
    ],
    [
      'asked of fewer seeds',
      1,
      {
        x: [
          { min: 5, successes: 1, because },
          { max: 9, because },
        ],
      },
      { seeds: 5 },
    ],
  ])('a floor that is %s exits with %i', async (_, expected, gates, more = {}) => {
    const { change, code } = start();
    change(gates, more);
    expect(await code()).toBe(expected);
  });

  test('a trailer speaks for its own commit or for earlier ones, and never for a later change', async () => {
    const { change, commit, code, space } = start();
    change(x({ min: 4, max: 9 }));
    commit('Lower it\n\nFloor-Change:\n');
    expect((await space.cli(['audit', '--since', 'then'])).stdout).toContain(
      'a: x >= 5 was loosened to >= 4; rewrite its "because"',
    );
    commit('Explain\n\nFloor-Change: the new detector is noisier');
    expect(await code()).toBe(0);
    change(x({ min: 3, max: 9 }));
    expect(await code()).toBe(1);
    commit('Lower it again\n\nFloor-Change: noisier still');
    expect(await code()).toBe(0);
  });

  test("one floor's trailer does not cover another", async () => {
    const { change, commit, code } = start(yaml({ ...x({ min: 5 }), y: { min: 5, because } }));
    change({ ...x({ min: 4 }), y: { min: 5, because } });
    commit();
    change({ ...x({ min: 4 }), y: { min: 4, because } });
    commit('Lower y\n\nFloor-Change: y is harder now');
    expect(await code()).toBe(1);
  });

  test('fewer seeds, a moved folder and a new known failure are all seen', async () => {
    const { change, code, git, space } = start(yaml(x({ min: 5 }), { seeds: 9 }));
    change(x({ min: 5 }), { seeds: 9, expect: { fail: 'x', because: 'a bug' } });
    expect(await audit(space, '--since', 'then')).toMatchObject({
      code: 0,
      findings: [{ message: expect.stringContaining('is now a known failure') }],
    });
    change(x({ min: 5 }), { seeds: 2 });
    expect(await code()).toBe(1);
    git('mv', 'experiments', 'moved');
    expect((await audit(space, '--since', 'then', '--dir', 'moved')).code).toBe(1);
  });

  test('what the ref has gained since the fork is not held against the branch', async () => {
    const { change, commit, git, space } = start();
    change(x({ min: 7, max: 9 }));
    commit();
    git('checkout', '--quiet', '-b', 'work', 'then');
    expect(await audit(space, '--since', 'main')).toMatchObject({ code: 0, floorsBefore: 3 });
    expect((await audit(space, '--since', 'nowhere')).code).toBe(2);
    expect((await audit(space, 'typo', '--since', 'main')).code).toBe(2);
  });
});
