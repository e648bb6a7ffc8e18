import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { catalogue, shell, workspace } from '../support/workspace.js';

test('every problem is reported at once, with its place, before anything runs', async () => {
  const space = catalogue(
    `components:
  sky: { use: radio/sky, sorces: 3 }
  unused: { use: radio/fnd }
experiments:
  - id: fine
    workflow: { use: command, run: [touch, "{here}/ran"] }
  - id: Fine
    timeout: soon
    timeout: 10 parsecs
    lables: [fast]
    workflow: { use: command, run: "python find.py" }
  - id: ../escape
    dataset: sky
    workflow: { use: radio/find, detection_sigma: high, background: zeros }
  - id: roles
    dataset: { use: command, run: [make, "{sead}"], outputs: { imag: a.fits } }
    needs: [fin]
  - id: gates
    dataset: { use: files, inputs: { imag: a.fits }, truth: { sources: t.csv } }
    workflow: radio/find
    scorers: [radio/truth, radio/truth]
    gates:
      reliability: { min: 0.9 }
      completness: { min: 0.9, because: typo }
      flux_bias: { min: 1, max: 0, because: empty }
      sources: 3
`,
    { 'experiments/b.yaml': 'components:\n  Sky: radio/sky\nexperiments:\n  - id: gates\n    workflow: radio/sky\n' },
  );
  const { code, stdout, stderr } = await space.cli(['run', 'fine', 'nothing', '--label', 'slow']);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatchSnapshot();
  expect(existsSync(space.path('experiments/ran'))).toBe(false);
  expect(existsSync(space.path('truthgate-runs'))).toBe(false);
});

const truthful = { use: 'files', inputs: { image: 'a' }, truth: { sources: 'b' } };
const ok = shell('true');

test.each([
  [
    'truth in a workflow',
    { dataset: truthful, workflow: shell('cat {truth.sources}') },
    'only with "reveal: [sources]"',
  ],
  ['truth as an input', { dataset: truthful, workflow: shell('cat {in.sources}') }, 'only with "reveal: [sources]"'],
  [
    'truth by wiring',
    { dataset: truthful, workflow: shell('cat {in.x}', { in: { x: 'dataset.sources' } }) },
    'only with "reveal',
  ],
  [
    'truth in a shared folder',
    { dataset: shell('true', { truth: { t: 't' }, workdir: 'shared' }), workflow: ok },
    'cannot share',
  ],
  [
    'wiring to nothing',
    { dataset: truthful, workflow: shell('cat {in.x}', { in: { x: 'dataset.imge' } }) },
    'did you mean "dataset.image"',
  ],
  ['a reference', { workflow: ok, scorers: [shell('cat {reference.x}')] }, 'no reference makes the role "x"'],
  ['needing itself', { workflow: ok, needs: ['a'] }, 'needs itself'],
  ['nothing to run', { dataset: truthful }, 'needs a "workflow" or "scorers"'],
  ['a reserved id', { id: 'Summary.json', workflow: ok }, 'taken by the run folder'],
  ['cells with one name', { matrix: { x: ['a b', 'a/b'] }, workflow: ok }, 'duplicate id "a--a_b"'],
  ['an empty axis', { matrix: { x: [] }, workflow: ok }, 'at least one value'],
  [
    'a huge matrix',
    { matrix: Object.fromEntries([...'abcdefghijkl'].map((key) => [key, [1, 2, 3, 4, 5]])), workflow: ok },
    'the limit is',
  ],
  [
    'an override that never applies',
    { matrix: { x: ['one'] }, workflow: ok, overrides: [{ when: { x: 'onee' } }] },
    'never takes the value',
  ],
  ['two steps with one name', { workflow: [shell('true', { as: 's' }), shell('true', { as: 'S' })] }, 'is taken'],
  ['a bench without its reference', { workflow: ok, bench: { against: 'reference' } }, 'no "reference" to compare'],
  [
    'a workflow that reads the reference',
    { reference: shell('true', { outputs: { x: 'x' } }), workflow: shell('cat {reference.x}') },
    'only scorers can read',
  ],
  [
    'a workflow wired to the reference',
    { reference: shell('true', { outputs: { x: 'x' } }), workflow: shell('cat {in.x}', { in: { x: 'reference.x' } }) },
    'no earlier stage makes "reference.x"',
  ],
  ['a scorer of no reference', { workflow: ok, scorers: [{ ...ok, of: 'reference' }] }, 'has no "reference"'],
  [
    'a median of one seed',
    { workflow: ok, gates: { x: { min: 1, over: 'median', because: 'b' } } },
    '"over" needs "seeds"',
  ],
  [
    'more successes than seeds',
    { seeds: 3, workflow: ok, gates: { x: { min: 1, successes: 4, because: 'b' } } },
    'could never pass',
  ],
  ['a control of no step', { workflow: ok, controls: { c: { workflw: {} } } }, 'did you mean "workflow"'],
  [
    'a control with a wrong parameter',
    { dataset: truthful, workflow: 'radio/find', controls: { c: { workflow: { sigma: 9 } } } },
    'has no parameter "sigma"',
  ],
  ['switching off no control', { workflow: ok, controls: { c: false } }, 'no scorer has the control "c"'],
  ['a tolerance in words', { workflow: ok, metrics: { x: { tolerance: 'some' } } }, 'a share such as 5%'],
  [
    'a gate on a bench that is not there',
    { dataset: truthful, workflow: 'radio/find', gates: { 'bench.ratio': { max: 1, because: 'b' } } },
    'no stage makes',
  ],
  ['a profile without a sweep', { workflow: ok, profile: { size: 1 } }, 'needs a matrix over'],
  [
    'a profile that would pool two programs',
    { workflow: ok, matrix: { threads: [1, 2], tool: ['x', 'y'] }, profile: {} },
    'may differ only in',
  ],
  ['memory without a unit', { workflow: ok, memory: 512 }, 'give a unit'],
  ['a blank reason', { workflow: ok, gates: { x: { min: 1, because: ' ' } } }, 'give the reason'],
  ['a gate without a floor', { workflow: ok, gates: { x: { because: 'b' } } }, 'needs "min" or "max"'],
  ['an unknown error class', { workflow: ok, expect: { error: 'timeuot', because: 'b' } }, 'did you mean "timeout"'],
  ['a pattern without a group', { workflow: shell('true', { metrics: { patterns: { x: 'x=\\d' } } }) }, 'one group'],
])('%s is refused', async (_, experiment, message) => {
  const { code, stderr } = await catalogue([{ id: 'a', ...experiment }]).cli(['check']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/^experiments\/a\.yaml:\d+:\d+: /m);
  expect(stderr).toContain(message);
});

test.each([
  ['experiments: [', 'a.yaml:1:'],
  ['experiments:\n  - id: a\n    workflow: {finder}\n', 'put the placeholder in quotes'],
  ['experiments: &all\n  - *all\n', 'inside its own anchor'],
  ['experiments:\n  - {id: a, workflow: {use: command, run: [sh, {here}/x]}}', 'needs quotes'],
  ['experiments:\n  - {id: a, description: one, two}', 'before the comma'],
  ['experiments:\n  - {id: a, requires: [python]}', '{program: NAME}'],
  [
    Array.from({ length: 30 }, (_, n) => `k${n}: &a${n} [${n ? `*a${n - 1}, *a${n - 1}` : 0}]`).join('\n'),
    'expands to over',
  ],
  ['components: {a: b, b: a}', 'built on itself'],
  ['# nothing yet\n', 'no experiments'],
])('the file %j is refused', async (text, message) => {
  expect(await catalogue(text).cli(['list'])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('with --json, problems are one document', async () => {
  const { stdout } = await catalogue('experiments:\n  - id: a\n    workflow: comand\n').cli(['check', '--json']);
  expect(JSON.parse(stdout).problems).toEqual([
    { file: 'experiments/a.yaml', line: 3, column: 5, message: 'unknown component "comand"; did you mean "command"?' },
  ]);
});

test.each([[['run']], [['run', '--jobs', '0']], [['rnu']], [['init', 'optical']]])(
  'bad usage %j exits 2 without a stack',
  async (args) => {
    const { code, stderr } = await workspace().cli(args);
    expect(code).toBe(2);
    expect(stderr).toMatch(/^error: /);
    expect(stderr).not.toMatch(/^\s+at /m);
  },
);

test.each([1, -1])('a chain of needs that runs %i at a time has a limit', async (step) => {
  const chain = (length) =>
    Array.from({ length }, (_, n) => ({
      id: `e${n}`,
      workflow: ok,
      needs: n + step < length && n + step >= 0 ? `e${n + step}` : [],
    }));
  expect((await catalogue(chain(200)).cli(['check'])).code).toBe(0);
  expect(await catalogue(chain(3000)).cli(['check'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in a chain'),
  });
});
