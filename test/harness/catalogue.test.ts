import { expect, test } from 'vitest';
import { catalogue, shell } from '../support/workspace.js';

const listed = async (space, ...args) =>
  JSON.parse((await space.cli(['list', '--json', ...args])).stdout).experiments.map(({ id }) => id);

test('a matrix names its cells, and ids and labels select in the order asked', async () => {
  const space = catalogue(`
experiments:
  - id: grid
    labels: ["{mode}"]
    matrix:
      mode: [fast, slow]
      data: [{ name: small, n: 1 }, { n: 2 }]
      exclude: [{ mode: slow, data: small }]
    workflow: &ok { use: command, run: ["true"] }
  - { id: other, labels: fast, workflow: *ok }
  - { id: last, needs: grid--slow--2, workflow: { <<: *ok, as: step } }
`);
  expect(await listed(space, 'other', 'grid')).toEqual([
    'other',
    'grid--fast--small',
    'grid--fast--2',
    'grid--slow--2',
  ]);
  expect(await listed(space, '--label', 'slow')).toEqual(['grid--slow--2']);
  expect(await listed(space, 'last')).toEqual(['grid--slow--2', 'last']);
});

test('placeholders become arguments, and nothing in them reaches a shell', async () => {
  const space = catalogue(
    `
experiments:
  - id: a
    seed: 7
    threads: 2
    env: { GREETING: "hello {seed} \${WHO}" }
    matrix: { data: [{ name: one, flags: [-x, 3], file: "{here}/one.txt" }] }
    dataset: { use: files, inputs: { parts: "parts/*.txt" } }
    workflow:
      use: command
      launcher: [env, LAUNCHED=yes]
      run: [./show, "{seed}", "-j{threads}", "{data.flags}", "{data.file}", "{in.parts}", "-i={in.parts}", "{out}",
            "{{seed}}", "\${HOME}", '{"a":{"b":1}}', "$(touch x); *"]
`,
    {
      'experiments/show': '#!/bin/sh\nprintf "%s\\n" "$@" "$GREETING" "$LAUNCHED" "$OMP_NUM_THREADS"\n',
      'experiments/parts/a b.txt': '',
      'experiments/parts/c.txt': '',
    },
  );
  expect((await space.run(['--seed', '9'], { WHO: 'secret-token' })).code).toBe(0);
  expect(space.read('run/a--one/workflow/log.txt').replaceAll(space.folder, '').trimEnd().split('\n')).toEqual([
    ...['9', '-j2', '-x', '3', '/experiments/one.txt', '/experiments/parts/a b.txt', '/experiments/parts/c.txt'],
    ...['-i=/experiments/parts/a b.txt', '-i=/experiments/parts/c.txt', '/run/a--one/workflow/out'],
    ...['{seed}', '${HOME}', '{"a":{"b":1}}', '$(touch x); *', 'hello 9 secret-token', 'yes', '2'],
  ]);
  expect(space.read('run/run.json')).not.toContain('secret-token');
});

test('a whole-value placeholder keeps its type, and overrides set floors per cell', async () => {
  const { results } = await catalogue(`
components:
  sky: { use: radio/sky, size: 64, sources: 9, snr: 50, resolved_fraction: 0 }
experiments:
  - id: a
    matrix: { count: [1, 2] }
    dataset: { use: sky, sources: "{count}" }
    workflow: radio/find
    gates:
      sources: { min: "{count}", max: "{count}", because: all are bright }
    overrides:
      - when: { count: 2 }
        gates: { sources: { min: 3, because: too many } }
`).run();
  expect(results['a--1']).toMatchObject({ status: 'passed', metrics: { sources: 1 } });
  expect(results['a--2'].gates).toMatchObject([
    { sense: 'max', floor: 2, passed: true },
    { floor: 3, value: 2, passed: false, declaredAt: 'experiments/a.yaml:13' },
  ]);
});

test('a role comes from its latest producer unless wired, and a revealed truth is recorded', async () => {
  const write = (value, more) => shell(`echo ${value} > n`, { outputs: { n: 'n' }, ...more });
  const report = (role, more) => shell(`echo got $(cat {${role}}) > metrics.tsv`, more);
  const { results } = await catalogue([
    {
      id: 'a',
      dataset: shell('echo 1 > n; echo 9 > t', { outputs: { n: 'n' }, truth: { n: 't' } }),
      workflow: [write(2, { as: 'first' }), write(3), report('truth.n', { as: 'peek', reveal: ['n'] })],
      scorers: [
        report('in.n', { as: 'latest' }),
        report('in.n', { as: 'wired', in: { n: 'first.n' } }),
        report('truth.n', { as: 'true' }),
        write(4, { as: 'rewrite' }),
        report('in.n', { as: 'after' }),
        { use: 'radio/truth', optional: true },
      ],
    },
  ]).run();
  const { metrics, stages } = results.a;
  expect(metrics).toMatchObject({ 'peek.got': 9, 'latest.got': 3, 'wired.got': 2, 'true.got': 9, 'after.got': 4 });
  expect(metrics.reliability.unavailable).toContain('no earlier stage makes');
  expect(metrics['workflow.wall_s']).toBeCloseTo(
    metrics['first.wall_s'] + metrics['workflow-2.wall_s'] + metrics['peek.wall_s'],
    9,
  );
  expect(stages.filter((stage) => stage.revealed)).toMatchObject([{ name: 'peek', revealed: ['n'] }]);
});

test('steps get fresh folders unless they share one, where earlier metrics are not counted again', async () => {
  const steps = [
    shell('touch left; echo a 1 > metrics.tsv'),
    shell('echo seen $(ls | grep -c left) >> metrics.tsv'),
    shell('true'),
  ];
  const { results } = await catalogue([
    { id: 'fresh', workflow: steps },
    { id: 'shared', workdir: 'shared', workflow: steps },
  ]).run();
  expect(results.fresh).toMatchObject({ status: 'passed', metrics: { a: 1, seen: 0 } });
  expect(results.shared).toMatchObject({ status: 'passed', metrics: { a: 1, seen: 1 } });
});

test('needs passes artifacts and metrics on, and an error or a skip too', async () => {
  const { results } = await catalogue([
    {
      id: 'sum',
      needs: ['part'],
      scorers: [
        { use: 'command', run: ['awk', '{ s += $1 } END { print "total", s > "metrics.tsv" }', '{needs.part.n}'] },
        shell('grep ^v {needs.part--0.5.metrics} | cut -f1,2 > metrics.tsv; echo n $(cat {in.n}) >> metrics.tsv', {
          in: { n: 'part--2.workflow.n' },
        }),
      ],
    },
    {
      id: 'part',
      matrix: { v: [0.5, 2] },
      workflow: shell('echo {v} > n; echo v {v} > metrics.tsv', { outputs: { n: 'n' } }),
    },
    { id: 'broken', workflow: shell('exit 1') },
    { id: 'after-broken', needs: 'broken', workflow: shell('true') },
    { id: 'absent', requires: { variable: 'NO_SUCH_VARIABLE' }, workflow: shell('true') },
    { id: 'after-absent', needs: 'absent', workflow: shell('true') },
  ]).run(['--jobs', '2']);
  expect(results.sum.metrics).toMatchObject({ total: 2.5, v: 0.5, n: 2 });
  expect(results['after-broken'].error.class).toBe('dependency');
  expect(results['after-absent'].status).toBe('skipped');
});

test('what is not configured is skipped; what is configured but missing is an error', async () => {
  const cases = {
    'unset-variable': [{ variable: 'UNSET' }, 'skipped'],
    'unset-in-path': [{ file: '${UNSET}/x' }, 'skipped'],
    'absent-program': [{ program: 'no-such-program' }, 'skipped'],
    'missing-file': [{ file: '${DATA}/missing' }, 'error'],
    'missing-program': [{ program: '${DATA}/missing' }, 'error'],
    'missing-and-unset': [[{ variable: 'UNSET' }, { file: 'missing' }], 'error'],
    present: [[{ file: ['${DATA}/a.yaml', 'a.yaml'] }, { program: 'sh', variable: 'DATA' }], 'passed'],
  };
  const space = catalogue(Object.entries(cases).map(([id, [requires]]) => ({ id, requires, workflow: shell('true') })));
  const { results, stdout } = await space.run([], { DATA: space.path('experiments') });
  for (const [id, [, status]] of Object.entries(cases)) expect(results[id].status, id).toBe(status);
  expect(stdout).toContain('unset-variable: skipped: the variable UNSET is not set');
  expect(stdout).toContain('ERROR: 1 passed, 0 failed, 3 errors, 3 skipped');
});

test('numbers keep their spelling as text, and named components add up their env', async () => {
  const space = catalogue(
    `
components:
  base:
    use: command
    env: { A: 2.20, PATH: "{here}/bin:\${PATH}" }
    requires: { program: show }
experiments:
  - id: a
    threads: 01
    matrix: { python: [3.1, 3.10] }
    workflow: { use: base, env: { B: "\${UNSET:-none}" }, run: [show, 007, 1e3, True, "{python}", "v{python}"] }
    gates: { workflow.wall_s: { min: 0.0, max: 1.0e+3, because: any } }
    overrides: [{ when: { python: 3.10 }, gates: { workflow.wall_s: { max: 500.0, because: less } } }]
`,
    { 'experiments/bin/show': '#!/bin/sh\necho "$@" $A $B\n' },
  );
  const { results } = await space.run(['--no-skips']);
  expect(space.read('run/a--3.10/workflow/log.txt')).toBe('007 1e3 True 3.10 v3.10 2.20 none\n');
  expect(['a--3.1', 'a--3.10'].map((id) => results[id].gates.map(({ floor }) => floor))).toEqual([
    [0, 1000],
    [0, 500],
  ]);
});

test.each(['', '  '])(
  'a long list of experiments, indented by %j, keeps its anchors, places and what follows it',
  async (indent) => {
    const item = (number) =>
      [
        `- id: e${number}`,
        '  description: |',
        '    - id: only-text',
        `  workflow: ${number === 0 ? '&step { use: later }' : '*step'}`,
        `  gates: { x: { min: ${number === 700 ? 'high' : 1}, because: b } }`,
      ]
        .map((line) => `${indent}${line}\n`)
        .join('');
    const items = Array.from({ length: 1000 }, (_, number) => `${item(number)}# between\n`).join('');
    const text = `experiments: # all\n${items}components:\n  later: { use: command, run: [x], tpyo: 1 }\n`;
    const { problems } = JSON.parse((await catalogue(text).cli(['check', '--json'])).stdout);
    expect(problems.map(({ line }) => line)).toEqual([6 * 700 + 6, 6003]);
    const mended = text.replace('high', '1').replace(', tpyo: 1', '');
    expect((await catalogue(mended).cli(['check'])).stdout).toContain('1000 experiments');
    for (const wrong of [' - id: e900', '- id: [e900'])
      expect(await catalogue(mended.replace('- id: e900', wrong)).cli(['check'])).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/a\.yaml:540\d:/),
      });
  },
);
