// Programs here report their own time as a span, so that no verdict depends on how busy the machine is.
import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { repository } from '../support/git.js';
import { catalogue, shell, workspace } from '../support/workspace.js';

const takes = (seconds) => `echo "{\\"name\\": \\"work\\", \\"wall_s\\": ${seconds}}" >> "$TRUTHGATE_SPANS"`;
/** Half the limit, then twice it, and so on. */
const wavers = `echo >> "$COUNT"; ${takes('$(( $(wc -l < "$COUNT") % 2 * 3 + 1 ))')}`;

async function bench(space, ...args) {
  const { code, stdout, stderr } = await space.cli(['bench', ...args, '--span', 'work', '--json'], {
    COUNT: space.path('count'),
  });
  return { code, stderr, ...JSON.parse(stdout) };
}

test.each([
  [
    'a faster candidate',
    [takes(2), takes(1)],
    { code: 0, verdict: 'pass', metrics: { ratio: 0.5, ratio_lower: 0.5, ratio_upper: 0.5 } },
    6,
  ],
  ['a slower one', [takes(1), takes(2)], { code: 1, verdict: 'fail' }, 6],
  [
    'a slower one within its limit',
    [takes(1), takes(2), '--limit', '2.5', '--pairs', '7'],
    { code: 0, verdict: 'pass' },
    7,
  ],
  ['a wavering one', [takes(2), wavers], { code: 3, verdict: 'inconclusive' }, 24],
  ['the bootstrap', [takes(2), takes(1), '--method', 'bootstrap'], { code: 0, verdict: 'pass' }, 5],
  [
    'a baseline that refuses',
    ['echo too wide; exit 2', takes(1)],
    { code: 3, verdict: 'not checked', metrics: { ratio: null }, reason: expect.stringContaining('too wide') },
    0,
  ],
  ['a candidate that fails', [takes(1), 'exit 1'], { code: 1, verdict: 'error' }, 0],
  [
    'a candidate that leaves its work running',
    [takes(1), `sleep 30 & ${takes(1)}`],
    { code: 1, verdict: 'error', reason: expect.stringContaining('background') },
    0,
  ],
  ['very short spans', [takes(1e-5), takes(9e-5)], { code: 1, verdict: 'fail' }, 6],
  ['both failing', ['exit 1', 'exit 1'], { code: 1, verdict: 'error' }, 0],
  [
    'a span that is not reported',
    [takes(1), 'true'],
    { code: 1, verdict: 'error', reason: expect.stringContaining('no span "work"') },
    0,
  ],
])('%s', async (_, args, expected, pairs) => {
  const result = await bench(workspace(), ...args);
  expect(result).toMatchObject(expected);
  expect(result.order).toHaveLength(pairs);
});

test('sides warm up and then run in the recorded order, which the seed decides', async () => {
  const logged = async (...args) => {
    const space = workspace();
    const result = await bench(
      space,
      `printf a >> log; ${takes(1)}`,
      `printf b >> log; ${takes(1)}`,
      '--out',
      'out',
      ...args,
    );
    return { ...result, log: space.read('log'), evidence: JSON.parse(space.read('out/bench.json')) };
  };
  const [first, again, other] = [
    await logged('--pairs', '12'),
    await logged('--pairs', '12'),
    await logged('--pairs', '12', '--seed', '2'),
  ];
  expect(first.log).toBe(`ba${first.order.map((role) => (role === 'baseline' ? 'ab' : 'ba')).join('')}`);
  expect([again.log === first.log, other.log === first.log]).toEqual([true, false]);
  expect(first.evidence).toMatchObject({
    formatVersion: 1,
    commit: null,
    unavailable: 'this is not a git checkout',
    protocol: { seed: 1, limit: 1.05 },
  });
  expect(first.evidence.baseline.samples).toHaveLength(12);

  const once = await logged('--pairs', '1');
  expect(once).toMatchObject({ code: 3, verdict: null, metrics: { ratio: 1, ratio_upper: null } });
  expect(once.log.match(/a/g)).toHaveLength(1);
});

test('two experiments are timed on inputs made once, and a wrong candidate cannot pass', async () => {
  const experiment = (id, seconds, error) => ({
    id,
    dataset: shell(`echo made >> {here}/${id}.log; echo ${seconds} > n`, { outputs: { n: 'n' } }),
    workflow: shell(`${takes('$(cat {in.n})')}; echo error ${error} > metrics.tsv`),
    gates: { error: { max: 1, because: 'b' } },
  });
  const space = catalogue([experiment('old', 4, 0), experiment('new', 1, 0), experiment('wrong', 1, 5)]);
  expect(await bench(space, 'old', 'new')).toMatchObject({ code: 0, metrics: { ratio: 0.25 } });
  expect(space.read('experiments/new.log')).toBe('made\n');
  expect(await bench(space, 'old', 'wrong')).toMatchObject({
    code: 1,
    verdict: 'error',
    reason: expect.stringContaining('error = 5'),
  });
  expect(await bench(space, 'old', 'nwe')).toMatchObject({
    code: 2,
    error: expect.stringContaining('did you mean "new"'),
  });
});

test('bench: joins the verdict of a run', async () => {
  const timed = (id, workflow, reference, more) => ({
    id,
    workflow: shell(workflow),
    reference: shell(reference),
    bench: { against: 'reference', span: 'work' },
    ...more,
  });
  const space = catalogue([
    timed('fast', takes(1), takes(2), { gates: { 'bench.ratio_upper': { max: 0.6, because: 'b' } } }),
    timed('slow', takes(2), takes(1)),
    timed('known', takes(2), takes(1), { expect: { fail: 'bench.ratio', because: 'b' } }),
    timed('unsure', wavers, takes(2)),
    timed('unchecked', takes(1), 'exit 1', { gates: { 'bench.memory_ratio': { max: 2, because: 'b' } } }),
  ]);
  const env = { COUNT: space.path('count') };
  const { code, results, stdout } = await space.run([], env);
  expect(code).toBe(1);
  expect(Object.values(results).map(({ status }) => status)).toEqual([
    'passed',
    'failed',
    'failed',
    'inconclusive',
    'inconclusive',
  ]);
  expect(stdout).toContain(
    'slow: bench.ratio = 2, floor <= 1.05 (its time over that of reference) experiments/a.yaml:',
  );
  expect(stdout).toContain('FAILED: 1 passed, 1 failed, 2 inconclusive, 1 known');
  expect(JSON.parse(space.read('run/run.json')).experiments.fast.exclusive).toBe(true);
  expect((await space.cli(['run', 'fast', 'unchecked', '--out', 'second'], env)).code).toBe(3);
  expect(space.read('second/junit.xml')).toContain('<failure message="bench: not checked');
});

describe('git refs', () => {
  /** Tagged at 4 seconds, committed at 2, and edited to 1. The program is built from its source. */
  function history() {
    const experiment = (id, run) => ({
      id,
      workflow: shell(run),
      bench: { against: 'latest-tag', span: 'work', build: ['cp', '{checkout}/source', '{checkout}/built'] },
    });
    const space = catalogue(
      [
        experiment('own', takes('$(cat {checkout}/built)')),
        experiment('installed', takes(1)),
        {
          ...experiment('gated', `${takes(1)}; echo n $(cat {checkout}/built) > metrics.tsv`),
          gates: { n: { max: 3, because: 'b' } },
        },
      ],
      {
        '.gitignore': 'built\n',
      },
    );
    space.write('source', '4');
    const { git, commit } = repository(space);
    git('tag', 'v1');
    space.write('source', '2');
    commit();
    space.write('source', '1');
    space.write('built', '9');
    return { space, git };
  }

  test('each side gets its own work tree and build, and the checkout is left alone', async () => {
    const { space, git } = history();
    const tmp = workspace().folder;
    const { results } = await space.run(['own'], { TMPDIR: tmp });
    expect(results.own).toMatchObject({
      status: 'passed',
      metrics: { 'bench.ratio': 0.25 },
      comparison: { baseline: { commit: git('rev-parse', 'v1').trim() } },
    });
    expect([space.read('built'), readdirSync(tmp), existsSync(space.path('.git/worktrees'))]).toEqual(['9', [], false]);
    expect(await bench(space, 'own@v1', 'own@main')).toMatchObject({ dirty: true, metrics: { ratio: 0.5 } });
    expect(await bench(space, takes('$(cat built)'), '--against', 'HEAD', '--build', 'cp source built')).toMatchObject({
      metrics: { ratio: 0.5 },
    });
  });

  test('what cannot tell the revisions apart is refused', async () => {
    const { space } = history();
    expect(await bench(space, 'installed', '--against', 'v1')).toMatchObject({
      code: 2,
      error: expect.stringContaining('never uses {checkout}'),
    });
    expect(await bench(space, takes(`$(cat ${space.path('source')})`), '--against', 'v1')).toMatchObject({
      verdict: 'error',
      reason: expect.stringContaining('names nothing'),
    });
    expect(await bench(space, 'own', '--against', 'v2')).toMatchObject({
      code: 2,
      error: expect.stringContaining('no commit "v2"'),
    });
    expect(
      await bench(space, 'own', '--against', 'v1', '--build', 'grep -q 1 source && cp source built'),
    ).toMatchObject({ code: 3, verdict: 'not checked' });
  });

  test('gates judge the candidate at its ref, and a release is compared with the one before', async () => {
    const { space, git } = history();
    expect(await bench(space, 'gated@v1', 'gated@main')).toMatchObject({ verdict: 'pass' });
    expect(await bench(space, 'gated@main', 'gated@v1')).toMatchObject({
      verdict: 'error',
      reason: expect.stringContaining('n = 4'),
    });
    git('commit', '-qam', 'release');
    git('tag', 'v2');
    expect(await bench(space, 'own', '--against', 'latest-tag')).toMatchObject({ metrics: { ratio: 0.25 } });
  });

  test('a change to the source during the run is warned of', async () => {
    const { stderr, warnings } = await bench(history().space, takes(1), `echo >> new.py; ${takes(1)}`);
    expect(warnings).toHaveLength(1);
    expect(stderr).toContain('warning: the source changed');
  });
});
