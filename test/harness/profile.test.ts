import { expect, test, vi } from 'vitest';
import { catalogue, shell } from '../support/workspace.js';

const reports = (...spans) => spans.map((span) => `echo '${JSON.stringify(span)}' >> "$TRUTHGATE_SPANS"`).join('; ');

test("a program's spans are totalled, nested, gateable and exported", async () => {
  const spans = [
    { name: 'solve/step', start_s: 11, wall_s: 1, allocated_bytes: 2 ** 20 },
    { name: 'solve/step', start_s: 12, wall_s: 2, allocated_bytes: 2 ** 22 },
    { name: 'solve', start_s: 10, wall_s: 5, cpu_s: 7, busy_s: 6, threads: 2 },
  ];
  const space = catalogue([
    { id: 'a', workflow: shell(reports(...spans)), gates: { 'workflow.allocated_mib': { max: 3, because: 'b' } } },
  ]);
  const { code, stdout } = await space.cli(['profile', 'a', '--out', 'run']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ {2}solve +1 +5 +7 +60% +4\n {4}step +2 +3 +4\n/m);
  expect(stdout).toContain('a: workflow.allocated_mib = 4, floor <= 3');
  expect(JSON.parse(space.read('run/trace.json')).traceEvents).toContainEqual(
    expect.objectContaining({ name: 'solve/step', ph: 'X', ts: 12e6, dur: 2e6 }),
  );
});

test.each([
  ['echo solve 1 >> "$TRUTHGATE_SPANS"', 'spans.jsonl:1: expected one JSON object'],
  [
    reports({ name: 'a', wall_s: 1 }, { name: 'a', wall_s: 1, cpu: 1 }),
    'spans.jsonl:2: unknown key "cpu"; did you mean "cpu_s"',
  ],
])('spans that cannot be read are an error', async (script, message) => {
  expect((await catalogue([{ id: 'a', workflow: shell(script) }]).run()).results.a.error.message).toContain(message);
});

test('a sweep is fitted and gated, and resumes without redoing what finished', async () => {
  const script = `echo {n} >> {here}/ran; [ {n} != 4 -o -e {here}/mended ] && echo "{\\"name\\": \\"sort\\", \\"wall_s\\": $(({n} * {n}))}" > "$TRUTHGATE_SPANS"`;
  const profile = {
    size: '{n}',
    unit: 'row',
    gates: { 'workflow.span.sort.exponent': { max: 1.5, because: 'n log n' } },
  };
  const space = catalogue([{ id: 'a', matrix: { n: [1, 2, 4] }, workflow: shell(script), profile }]);
  const args = ['profile', 'a', '--out', 'run', '--resume'];
  expect((await space.cli(args)).stdout).toContain('it needs a--4, which ended in an error');
  space.write('experiments/mended', '');
  const { code, stdout } = await space.cli(args);
  expect(space.read('experiments/ran')).toBe('1\n2\n4\n4\n');
  expect(code).toBe(1);
  expect(stdout).toContain('per_row_s');
  expect(stdout).toMatch(/a--fit: workflow\.span\.sort\.exponent = 2, floor <= 1\.5/);
  space.write('experiments/a.yaml', `${space.read('experiments/a.yaml')}\n`);
  expect(await space.cli(args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the catalogue has changed'),
  });
});

test("the finder's rounds are spans whose allocations repeat exactly, and its hot functions have names", async () => {
  const space = catalogue([
    { id: 'a', dataset: { use: 'radio/sky', size: 1024, sources: 1000 }, workflow: 'radio/find' },
  ]);
  const profile = async (...args) => JSON.parse((await space.cli(['profile', 'a', '--json', ...args])).stdout);
  const [first, second] = [await profile(), await profile('--cpu-prof')];
  const allocations = ({ experiments }) =>
    experiments.a.stages[1].spans.map(({ name, allocated_mib }) => [name, allocated_mib]);
  expect(allocations(first).map(([name]) => name)).toEqual([
    'start-up',
    'noise',
    'noise/surveyTile',
    'noise/sumTile',
    'diffuse',
    'diffuse/sumScalesTile',
    'diffuse/findDiffuseTile',
    'islands',
    'islands/detectTile',
    'measureIslands',
  ]);
  expect(allocations(second)).toEqual(allocations(first));
  expect(first.experiments.a.metrics['workflow.allocated_mib']).toBeGreaterThan(4);
  expect(second.hotFunctions['a/workflow'].filter(({ name }) => /^wasm-function/.test(name))).toEqual([]);
  expect(second.hotFunctions['a/workflow']).toHaveLength(12);
});

test('a run that is still going cannot be resumed', async () => {
  const space = catalogue([{ id: 'a', workflow: shell('touch {here}/started; sleep 300') }]);
  const args = ['profile', 'a', '--out', 'run', '--resume'];
  const { child, done } = space.start(args);
  await vi.waitFor(() => space.read('experiments/started'), 20_000);
  const second = await space.cli(args);
  child.kill('SIGINT');
  expect(second).toMatchObject({ code: 2, stderr: expect.stringContaining('still running') });
  expect((await done).code).toBe(130);
});
