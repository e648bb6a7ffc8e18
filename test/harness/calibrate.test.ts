import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { catalogue, shell } from '../support/workspace.js';

/** `score` is 100 plus a scatter of up to 3, and 40 when broken. */
const MEASURE = `seed=$1; echo $seed >> "$2/seeds"; head -c 100000 /dev/zero > bulk
echo "score $(( \${LEVEL:-100} + seed * 5 % 7 - 3 ))" > metrics.tsv; echo "recall 1" >> metrics.tsv`;
const WORKFLOW = 'workflow: { use: command, run: [sh, "{here}/measure.sh", "{seed}", "{here}"] }';
const withMeasure = (text) => catalogue(text, { 'experiments/measure.sh': MEASURE });
const calibrate = async (space, ...args) => {
  const { code, stdout } = await space.cli(['calibrate', 'a', '--json', ...args]);
  return { code, ...JSON.parse(stdout) };
};

test('floors are proposed, confirmed on other seeds, and written in place', async () => {
  const text = `# The top.
experiments:
  - id: a   # an aside
    ${WORKFLOW}
    metrics: { recall: { out_of: 50 } }
    controls:
      broken: { env: { LEVEL: 40 }, trips: score }
    gates:
      # Above the gate.
      score:
        min: 1     # beside it
        because: a guess
      recall: {min: 1,   because: it always was}
      workflow.wall_s: { max: 60, because: patience }
`;
  const space = withMeasure(text);
  const { code, stdout } = await space.cli(['calibrate', 'a', '--out', 'evidence', '--jobs', '2']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^score +>= 91\.1 +1 +100 +97 +2\.97 +42 \(broken\) +10 of 10 +[<\d.]+%$/m);
  expect(stdout).toContain('Expected false-alarm rate');
  expect(space.read('experiments/a.yaml')).toBe(text);
  expect(new Set(space.read('experiments/seeds').trim().split('\n')).size).toBe(30);
  const kept = readdirSync(space.path('evidence'), { recursive: true });
  expect(kept.filter((name) => name.endsWith('bulk'))).toEqual([]);
  expect(kept.filter((name) => name.endsWith('log.txt'))).toHaveLength(33);

  await calibrate(space, '--write');
  expect(space.read('experiments/a.yaml')).toBe(
    text
      .replace('min: 1  ', 'min: 91.1  ')
      .replace('a guess', '"20 seeds give 97 to 103, median 100, spread 2.97; broken gives 40"')
      .replace('min: 1,   because: it always was', 'min: 0.96,   because: "20 seeds give 1"'),
  );
  expect((await space.run()).code).toBe(0);
  expect((await space.cli(['audit'])).code).toBe(0);
});

test('bulk goes as the seeds run, and none is cached', async () => {
  const dataset = shell('head -c 1000 /dev/zero > bulk', { outputs: { bulk: 'bulk' }, version: ['true'] });
  const workflow = shell('echo held $(find {here}/../evidence -name bulk | wc -l) > metrics.tsv');
  const space = catalogue([{ id: 'a', dataset, workflow, gates: { held: { max: 9, because: 'b' } } }]);
  expect((await calibrate(space, '--seeds', '5', '--out', 'evidence')).experiments[0].proposals).toMatchObject([
    { worst: 1 },
  ]);
  expect((await space.cli(['cache', 'list'])).stdout).toContain('holds 0 stages');
});

test('a control inside the spread leaves no honest floor, and nothing is written', async () => {
  const text = `experiments: [{ id: a, ${WORKFLOW}, controls: { mild: { env: { LEVEL: 90 } } }, gates: { score: { min: 1, because: b } } }]`;
  const space = withMeasure(text);
  const { code, stdout } = await space.cli(['calibrate', 'a', '--write']);
  expect(code).toBe(1);
  expect(stdout).toContain(
    'score: no honest floor exists: the seeds need at most 91.1, but the control mild, at 92, needs at least 101',
  );
  expect(space.read('experiments/a.yaml')).toBe(text);
});

test('a floor that held-out seeds keep missing is not written', async () => {
  const space = catalogue([
    {
      id: 'a',
      workflow: shell('echo x $(({seed} * {seed} * {seed} * {seed})) > metrics.tsv'),
      gates: { x: { max: 1, because: 'b' } },
    },
  ]);
  const { code, experiments, written } = await calibrate(space, '--seeds', '6', '--write');
  expect({ code, written }).toEqual({ code: 1, written: [] });
  expect(experiments[0].proposals).toMatchObject([{ earlierMisses: 3, heldOut: { confirmed: false } }]);
});

test('a seed that breaks is named, and gives no floor', async () => {
  const space = catalogue([{ id: 'a', workflow: shell('echo x 2 > metrics.tsv; [ {seed} != 4 ]') }]);
  expect(await calibrate(space, '--seeds', '5')).toMatchObject({
    code: 1,
    experiments: [{ problem: expect.stringContaining('seed 4 broke'), proposals: [] }],
  });
});

test('an experiment without gates gets them, on the side that its control shows', async () => {
  const space = withMeasure(
    `experiments:\n- id: a\n  ${WORKFLOW}\n  controls: { broken: { env: { LEVEL: 40 }, trips: score } }\n`,
  );
  expect((await calibrate(space, '--seeds', '7', '--metric', 'score', '--write')).code).toBe(0);
  expect(space.read('experiments/a.yaml')).toMatch(/\n {2}gates:\n {4}score: \{ min: 91.1, because: .*7 seeds.* \}\n$/);
});

test('gates that are shared, by an anchor or a matrix, change only for what was calibrated', async () => {
  const space = withMeasure(`experiments:
  - id: a
    matrix: { level: [100, 200] }
    env: { LEVEL: "{level}" }
    ${WORKFLOW}
    gates: &shared
      score: { min: 1, because: a guess }
  - id: b
    ${WORKFLOW}
    gates: *shared
  - id: c
    ${WORKFLOW}
    gates: *shared
`);
  for (let again = 0; again < 2; again++)
    expect((await space.cli(['calibrate', 'a--200', 'b', '--seeds', '7', '--held-out', '1', '--write'])).code).toBe(0);
  const { results } = await space.run();
  expect(Object.values(results).map(({ gates }) => gates.map(({ floor }) => floor))).toEqual([
    [1],
    [191.1],
    [91.1],
    [1],
  ]);
  expect(space.read('experiments/a.yaml').match(/when:/g)).toHaveLength(1);
});

test('a gate on a count of successes is calibrated past a rare failure', async () => {
  const workflow = shell('[ $(({seed} % 20)) = 7 ] && x=10 || x=$((100 + {seed} % 3)); echo x $x > metrics.tsv');
  const space = catalogue([{ id: 'a', seeds: 10, workflow, gates: { x: { min: 1, successes: 8, because: 'b' } } }]);
  const { code, experiments } = await calibrate(space, '--write');
  expect(code).toBe(0);
  expect(experiments[0].proposals).toMatchObject([{ floor: 96.5, heldOut: { misses: 1, confirmed: true } }]);
  // Three or more failures in ten, at one in twenty.
  expect(experiments[0].falseAlarms.rate).toBeCloseTo(0.0115, 3);
  expect((await space.run()).results.a.gates).toMatchObject([{ floor: 96.5, over: 8, passed: true }]);
});

test('several seeds are judged on the worst, the median or a count, and are the same every run', async () => {
  const workflow = shell('echo {seed} > seed; echo x $(({seed} * {seed})) > metrics.tsv', {
    outputs: { seed: 'seed' },
  });
  const x = [{ min: 9, over: 'median' }, { min: 4 }, { min: 4, successes: 4 }, { max: 15, successes: 4 }].map(
    (gate) => ({ ...gate, because: 'b' }),
  );
  const space = catalogue([
    { id: 'a', seeds: 5, workflow, gates: { x } },
    {
      id: 'all',
      needs: 'a',
      scorers: [
        {
          use: 'command',
          run: ['sh', '-c', 'echo seeds $(cat "$@" | tr -d "\n") > metrics.tsv', 'sh', '{needs.a.seed}'],
        },
      ],
    },
    {
      id: 'broken',
      seeds: 3,
      workflow: shell('echo x 1 > metrics.tsv; [ {seed} != 2 ]'),
      gates: { x: { min: 0, successes: 1, because: 'b' } },
    },
  ]);
  const { stdout, results, summary } = await space.run(['--jobs', '2']);
  expect(results.a.gates.map(({ value, passed }) => [value, passed])).toEqual([
    [9, true],
    [1, false],
    [4, true],
    [16, false],
  ]);
  expect(stdout).toContain('a: x = 1, floor >= 4 on the worst of 5 seeds (b)');
  expect(stdout).toContain('a: x = 16, floor <= 15 on 4 of 5 seeds, met on 3 (b)');
  expect(results.all.metrics.seeds).toBe(12345);
  expect(results.broken).toMatchObject({ status: 'error', error: { message: 'seed 2: sh exited with code 1' } });
  expect(summary.counts).toMatchObject({ passed: 1, failed: 1, error: 1 });
});

test('a list of gates keeps its comments, and a known failure its floor', async () => {
  const space = withMeasure(`experiments:
  - id: a
    ${WORKFLOW}
    expect: { fail: recall, because: a bug }
    gates:
      recall: { max: 0.5, because: theory }
      score:
        - { min: 1, because: low } # one
        - max: 999
          because: >- # two
            high
`);
  expect((await space.cli(['calibrate', 'a', '--seeds', '7', '--write'])).stdout).toContain(
    'Left alone, as costs or known failures: recall',
  );
  expect(space.read('experiments/a.yaml')).toMatch(
    /max: 0.5, because: theory.*- \{ min: 91.1, because: "[^"]*" \} # one\n +- max: 108.9\n +because: "[^"]*" # two\n$/s,
  );
});

test('a mistyped denominator is an error', async () => {
  const { results } = await catalogue([
    { id: 'a', workflow: shell('printf "rows 5\\nx 1" > metrics.tsv'), metrics: { x: { out_of: 'row' } } },
  ]).run();
  expect(results.a.error.message).toBe('x is out of "row", which was not reported; did you mean "rows"?');
});
