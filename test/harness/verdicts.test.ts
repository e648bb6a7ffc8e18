import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { formatValue } from '../../src/core/gate.js';
import { catalogue, shell } from '../support/workspace.js';

const gates = { x: { max: 1, because: 'the reason' } };
const knownGate = { fail: 'x', because: 'a known bias' };
const knownExit = { error: 'exit', because: 'it refuses this input' };
const writes = (text, then = '') => shell(`printf '${text}' > metrics.tsv; ${then}`);

describe('no false pass', () => {
  // Each case: the experiment, then its status, error class, and whether it is excused.
  const cases = {
    good: [{ workflow: writes('x 1'), gates }, 'passed'],
    'over-the-floor': [{ workflow: writes('x 1.0001'), gates }, 'failed'],
    'good-then-exit': [{ workflow: writes('x 0', 'exit 3'), gates }, 'error', 'exit'],
    'good-then-crash': [{ workflow: writes('x 0', 'kill -SEGV $$'), gates }, 'error', 'crash'],
    twice: [{ workflow: writes('x 0\\nx 0'), gates }, 'error', 'metrics'],
    'twice-across-steps': [{ workflow: [writes('x 5'), writes('x 0')], gates }, 'error', 'metrics'],
    'forged-cost': [{ workflow: writes('workflow.wall_s 0') }, 'error', 'metrics'],
    'not-reported': [{ workflow: shell('true'), gates }, 'failed'],
    'not-a-number': [{ workflow: writes('x NaN'), gates }, 'failed'],
    'minus-infinity': [{ workflow: writes('x -inf'), gates }, 'failed'],
    'own-floor': [{ workflow: writes('y 2 1 true max') }, 'failed'],
    'missing-output': [{ workflow: shell('true', { outputs: { map: '*.mrc' } }) }, 'error', 'output'],
    'missing-json': [{ workflow: shell('true', { metrics: 'm.json' }) }, 'error', 'output'],
    'stale-json': [
      { workdir: 'shared', workflow: [shell('echo {{}} > m.json'), shell('true', { metrics: 'm.json' })] },
      'error',
      'output',
    ],
    'missing-program': [{ workflow: { use: 'command', run: ['no-such-program'] } }, 'error', 'requirement'],
    'refused-input': [
      { dataset: { use: 'files', inputs: { image: 'a.yaml' } }, workflow: 'radio/find' },
      'error',
      'input',
    ],
    known: [{ workflow: writes('x 2'), gates, expect: knownGate }, 'failed', undefined, true],
    'known-mended': [{ workflow: writes('x 0'), gates, expect: knownGate }, 'failed'],
    'known-crashes': [{ workflow: writes('x 2', 'exit 1'), gates, expect: knownGate }, 'error', 'exit'],
    'known-and-another': [{ workflow: writes('x 2\\ny 2 1 no'), gates, expect: knownGate }, 'failed'],
    'known-not-reported': [{ workflow: shell('true'), gates, expect: knownGate }, 'failed'],
    'known-error': [{ workflow: shell('exit 1'), expect: { error: 'exit', because: 'b' } }, 'error', 'exit', true],
    'known-error-crashes': [
      { workflow: shell('kill -SEGV $$'), expect: { error: 'exit', because: 'b' } },
      'error',
      'crash',
    ],
    'known-not-a-number': [{ workflow: writes('x NaN'), gates, expect: knownGate }, 'failed'],
    'known-error-crashes-in-a-shell': [
      { workflow: shell(`sh -c 'kill -SEGV $$'; exit $?`), expect: knownExit },
      'error',
      'crash',
    ],
    'known-error-elsewhere': [
      { dataset: shell('exit 1'), workflow: shell('exit 1'), expect: knownExit },
      'error',
      'exit',
    ],
    'known-error-in-its-stage': [
      { dataset: shell('exit 1'), workflow: shell('true'), expect: { ...knownExit, stage: 'dataset' } },
      'error',
      'exit',
      true,
    ],
    'known-error-after-a-failure': [
      { workflow: [writes('x 2'), shell('exit 1')], gates, expect: knownExit },
      'error',
      'exit',
    ],
    'stale-output': [
      { workdir: 'shared', workflow: [shell('touch m'), shell('true', { outputs: { map: 'm' } })] },
      'error',
      'output',
    ],
    'rewritten-output': [
      { workdir: 'shared', workflow: [shell('touch m'), shell('echo 1 > m', { outputs: { map: 'm' } })] },
      'passed',
    ],
    'deletes-its-folder': [{ workflow: shell('cd ../..; rm -r "$(pwd)"') }, 'error', 'output'],
    'known-error-mended': [{ workflow: shell('true'), expect: { error: 'exit', because: 'b' } }, 'failed'],
  };
  let run;
  beforeAll(async () => {
    run = await catalogue(Object.entries(cases).map(([id, [experiment]]) => ({ id, ...experiment }))).run();
  });

  test.each(Object.entries(cases))('%s', (id, [, status, errorClass, excused = false]) => {
    const result = run.results[id];
    expect([result.status, result.error?.class, 'known' in result]).toEqual([status, errorClass, excused]);
  });
});

test.each([
  ['a known failure', ['known', 'good'], 0, 'PASSED: 1 passed, 0 failed, 1 known, 0 skipped'],
  ['a skip', ['good', 'skip'], 0, 'PASSED: 1 passed, 0 failed, 1 skipped'],
  ['a skip with --no-skips', ['good', 'skip', '--no-skips'], 1, 'skips are not allowed'],
  ['only skips', ['skip'], 1, 'nothing ran'],
])('the verdict on %s', async (_, args, exitCode, verdict) => {
  const space = catalogue([
    { id: 'good', workflow: shell('true') },
    { id: 'known', workflow: writes('x 2'), gates, expect: knownGate },
    { id: 'skip', requires: { variable: 'UNSET' }, workflow: shell('true') },
  ]);
  const { code, stdout } = await space.run(args);
  expect(code).toBe(exitCode);
  expect(stdout.trimEnd().split('\n').at(-1)).toContain(verdict);
  expect(space.read('run/junit.xml').includes('<failure')).toBe(exitCode === 1);
});

test("the run folder holds the records, and users' text stays text in them", async () => {
  const space = catalogue(
    [
      {
        id: 'a',
        workflow: shell('printf "x 2\\ny 3\\n" > metrics.tsv; printf abc > o.dat', {
          outputs: { o: 'o.dat' },
          version: ['echo', 'v1.2'],
          source: '*.c',
        }),
        gates: { x: { min: 0, max: 1, because: '<b>|"bold" & [x](y)' } },
      },
      { id: 'b', workflow: shell('seq 100; printf "\\033[31m]]></error>\\001\\n" >&2; exit 4') },
    ],
    { 'experiments/main.c': 'int main;' },
  );
  const { code, stdout, results } = await space.run(['--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    formatVersion: 1,
    status: 'error',
    folder: space.path('run'),
    counts: { failed: 1, error: 1 },
  });
  expect(space.read('run/a/metrics.tsv').split('\n').slice(0, 4)).toEqual([
    'name\tvalue\tfloor\tpass\tsense',
    'x\t2\t0\ttrue\tmin',
    'x\t2\t1\tfalse\tmax',
    'y\t3\tNA\tNA\treport',
  ]);
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');
  expect(results.a.stages[0].artifacts).toEqual([
    { role: 'o', truth: false, format: 'dat', paths: 'a/workflow/out/o.dat', sha256: sha256('abc') },
  ]);
  expect(JSON.parse(space.read('run/run.json'))).toMatchObject({
    formatVersion: 1,
    commit: null,
    programs: { 'a/workflow': { version: 'v1.2', sourceSha256: sha256('int main;') } },
    experiments: { a: { seed: 1 } },
  });
  expect(results.b.error).toMatchObject({
    stage: 'workflow',
    log: 'b/workflow/log.txt',
    logTail: expect.stringMatching(/^82\n/),
  });
  expect(space.read('run/b/workflow/command.txt')).toMatch(/^sh -c 'seq 100/);
  expect(space.read('run/summary.md')).toContain('\\<b>\\|"bold" \\& \\[x\\](y)');
  expect(space.read('run/junit.xml')).toContain(']]&#62;&#60;/error&#62;\ufffd</error>');
});

test('a folder with content is never overwritten', async () => {
  const space = catalogue([{ id: 'a', workflow: shell('true') }], { 'run/notes.txt': 'mine' });
  expect(await space.cli(['run', '--out', 'run'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('has content'),
  });
  expect(space.read('run/notes.txt')).toBe('mine');
});

test('a printed value is always on the same side of its floor as the real one', () => {
  fc.assert(
    fc.property(
      fc.double({ min: -1e6, max: 1e6, noNaN: true }),
      fc.integer({ min: 1, max: 15 }),
      fc.boolean(),
      (floor, digits, above) => {
        const value = floor * (1 + (above ? 1 : -1) * 10 ** -digits);
        expect(Math.sign(Number(formatValue(value, floor)) - floor) + 0).toBe(Math.sign(value - floor) + 0);
      },
    ),
  );
});
