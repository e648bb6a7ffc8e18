import { cpSync, existsSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { dealShards } from '../../src/run/shard.js';
import { repository } from '../support/git.js';
import { catalogue, shell, workspace } from '../support/workspace.js';

const noting = (id, script = '', more = {}) => ({
  id,
  workflow: shell(`echo ${id}{seed} >> {here}/ran; echo x {seed} > metrics.tsv; ${script}`),
  ...more,
});
const IGNORED = { '.gitignore': '*\n!*.yaml\n!*/\n' };

describe('--resume', () => {
  const HANG_ONCE = '[ {seed} != 2 -o -e {here}/pid ] || { echo $$ > {here}/pid; sleep 300; }';
  async function interrupted(signal, args = ['--out', 'run']) {
    const space = catalogue(
      [noting('a', '', { gates: { x: { min: 5, because: 'b' } } }), noting('b', HANG_ONCE, { seeds: 3 }), noting('c')],
      IGNORED,
    );
    const repo = repository(space);
    const { child, done } = space.start(['run', ...args]);
    await vi.waitFor(() => expect(space.read('experiments/pid')).not.toBe(''), 20_000);
    child.kill(signal);
    await done;
    return { ...space, ...repo };
  }

  test.each(['SIGINT', 'SIGKILL'])(
    'after %s, it runs only what had not finished, and keeps a failure',
    async (signal) => {
      const space = await interrupted(signal);
      const { code, summary } = await space.run(['--resume']);
      expect(space.read('experiments/ran').split('\n')).toEqual(['a1', 'b1', 'b2', 'b2', 'b3', 'c1', '']);
      expect({ code, summary }).toMatchObject({
        code: 1,
        summary: { interrupted: false, counts: { failed: 1, passed: 2, error: 0 } },
      });
      expect(existsSync(`/proc/${space.read('experiments/pid').trim()}/cwd`)).toBe(false);
    },
  );

  test('it mixes no commits, catalogues, seeds or selections, and finds the newest run', async () => {
    const space = await interrupted('SIGINT', []);
    const refusal = async (...args) => (await space.cli(['run', '--resume', ...args])).stderr;
    expect(await refusal('--seed', '9')).toContain('the seed has changed');
    expect(await refusal('c')).toContain('the selection of experiments has changed');
    space.commit();
    expect(await refusal()).toContain('the commit has changed');
    space.git('reset', '--quiet', '--hard', 'HEAD^');
    space.write('experiments/b.yaml', '{}');
    expect(await refusal()).toContain('the catalogue has changed');
    space.git('clean', '--force', 'experiments/b.yaml');
    expect(await refusal()).toContain('[6/6] passed  c');
  });
});

test('shards cover every trial once, keep needs together, and are balanced to within their largest group', () =>
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.integer({ min: 1, max: 50 }), fc.option(fc.nat(), { freq: 2 })), {
        minLength: 1,
        maxLength: 30,
      }),
      fc.integer({ min: 1, max: 6 }),
      (drawn, count) => {
        const trials = drawn.map(([, need], place) => ({
          id: `t${place}`,
          needs: need === null || place === 0 ? [] : [`t${need % place}`],
        }));
        const earlier = Object.fromEntries(drawn.map(([wallSeconds], place) => [`t${place}`, { wallSeconds }]));
        const shards = dealShards(trials, count, earlier);
        expect(
          shards
            .flat()
            .map(({ id }) => id)
            .sort(),
        ).toEqual(trials.map(({ id }) => id).sort());
        for (const shard of shards)
          for (const [place, { needs }] of shard.entries())
            expect(shard.slice(0, place).map(({ id }) => id)).toEqual(expect.arrayContaining(needs));
        const seconds = (some) => some.reduce((sum, { id }) => sum + earlier[id].wallSeconds, 0);
        const largest = Math.max(...dealShards(trials, trials.length, earlier).map(seconds));
        expect(Math.max(...shards.map(seconds)) - Math.min(...shards.map(seconds))).toBeLessThanOrEqual(largest);
      },
    ),
  ));

describe('--shard and merge', () => {
  const experiments = [
    noting('slow', 'sleep 0.5'),
    noting('b'),
    noting('c'),
    noting('d', '', { needs: 'c' }),
    noting('e', '', { seeds: 2 }),
  ];
  const shard = async (space, part, out, ...args) =>
    Object.keys(
      JSON.parse((await space.cli(['run', '--json', '--shard', part, '--out', out, ...args])).stdout).experiments,
    );

  test('shards from different places merge to the whole run, which then balances the next', async () => {
    const [space, elsewhere] = [catalogue(experiments, IGNORED), workspace()];
    repository(space);
    cpSync(space.folder, elsewhere.folder, { recursive: true });
    expect(await shard(space, '1/2', 'one')).toEqual(['c', 'd', 'e']);
    expect(await shard(elsewhere, '2/2', space.path('two'))).toEqual(['slow', 'b']);
    expect(await space.cli(['merge', 'two', 'one', '--out', 'whole'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('PASSED: 5 passed'),
    });
    expect(Object.keys(JSON.parse(space.read('whole/summary.json')).experiments)).toEqual(['slow', 'b', 'c', 'd', 'e']);
    expect(space.read('whole/e/seed-2/workflow/out/metrics.tsv')).toBe('x 2\n');
    expect((await space.run(['--baseline', 'whole'])).summary.baseline).toMatchObject({
      regressions: [],
      explanations: [],
    });

    expect(await shard(space, '1/2', 'timed', '--baseline', 'whole')).toEqual(['slow']);
    expect((await space.cli(['merge', 'timed', 'two', '--out', 'mixed'])).stderr).toContain(
      'both ran slow; give every shard the same --durations',
    );
  });

  test('a script that a workflow writes is no change to the source', async () => {
    const space = catalogue([{ id: 'a', matrix: { n: [1, 2] }, workflow: shell('echo {n} > job.sh') }]);
    repository(space);
    for (const index of [1, 2]) await shard(space, `${index}/2`, `s${index}`);
    expect(await space.cli(['merge', 's1', 's2', '--out', 'whole'])).toMatchObject({
      code: 0,
      stdout: expect.not.stringContaining('warning'),
    });
  });

  test('a missing, doubled or foreign shard never merges to a pass', async () => {
    const space = catalogue(experiments.slice(1, 3), IGNORED);
    const { commit } = repository(space);
    for (const index of [1, 2, 3])
      expect((await space.cli(['run', '--shard', `${index}/3`, '--out', `s${index}`])).code).toBe(0);
    let merges = 0;
    const merge = (...folders) => space.cli(['merge', ...folders, '--out', `merged-${merges++}`]);
    expect(await merge('s1', 's3')).toMatchObject({ code: 1, stdout: expect.stringContaining('shard 2/3 is missing') });
    expect((await merge('s1', 's2')).code).toBe(1);
    expect((await merge('s1', 's2', 's3')).code).toBe(0);
    expect(await merge('s1', 's1', 's2', 's3')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('both shard 1'),
    });
    commit();
    await shard(space, '2/3', 'later');
    expect(await merge('s1', 'later', 's3')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('differ in the commit'),
    });
    space.write('experiments/b.yaml', '{}');
    await shard(space, '1/3', 'edited');
    expect((await merge('edited', 'later')).stderr).toContain('differ in the catalogue');
    for (const wrong of ['0/2', '3/2', 'half']) expect((await space.cli(['run', '--shard', wrong])).code).toBe(2);
  });
});

test('under GitHub Actions, failures are annotated at their lines and summarised', async () => {
  const space = catalogue(`experiments:
  - id: a
    workflow: { use: command, run: [sh, -c, "echo x 1 > metrics.tsv"] }
    gates:
      x: { min: 2, because: "100% sure\\n::warning::injected" }
  - id: b
    workflow: { use: command, run: [sh, -c, "echo ::error::from-a-log; false"] }
`);
  const env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_STEP_SUMMARY: space.write('step.md', 'earlier\n'),
    GITHUB_WORKSPACE: space.folder,
  };
  const { stdout } = await space.run([], env);
  expect(stdout.split('\n').filter((line) => /^\s*::/.test(line))).toEqual([
    '::error file=experiments/a.yaml,line=5,title=a::x = 1, floor >= 2 (100%25 sure ::warning::injected) experiments/a.yaml:5',
    '::error file=experiments/a.yaml,line=6,title=b::workflow: sh exited with code 1 [exit]',
  ]);
  expect(space.read('step.md')).toBe(`earlier\n${space.read('run/summary.md')}\n`);
  const asJson = await space.cli(['audit', '--json'], env);
  expect(JSON.parse(asJson.stdout).status).toBe('failed');
  expect(asJson.stderr).toContain('::error file=experiments/a.yaml,line=5');
  expect((await space.cli(['run'])).stdout).not.toMatch(/^::/m);
});
