import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { catalogue, shell } from '../support/workspace.js';

/** A step that notes each time that it really runs. */
const noting = (name, script, more = {}) =>
  shell(`echo ${name} >> {here}/ran; ${script}`, { version: ['echo', '1'], ...more });
const dataset = (script = 'echo {seed} > data', more = {}) =>
  noting('dataset', script, { outputs: { data: 'data' }, ...more });
const reference = (script = 'cp {in.data} answer') => noting('reference', script, { outputs: { answer: 'answer' } });
const workflow = noting('workflow', 'cp {in.data} answer', { outputs: { answer: 'answer' } });
const agreement = shell('cmp {in.answer} {reference.answer} && echo same 1 > metrics.tsv');

function cached(experiment, files = {}) {
  const space = catalogue([{ id: 'a', ...experiment }], files);
  const again = async (args = [], env = {}) => {
    space.write('experiments/ran', '');
    const { code, stdout, stderr } = await space.cli(['run', '--json', ...args], env);
    const { experiments, folder } = JSON.parse(stdout);
    return { code, stderr, folder, ...experiments.a, ran: space.read('experiments/ran').trim().replaceAll('\n', ' ') };
  };
  const change = (more) =>
    space.write('experiments/a.yaml', JSON.stringify({ experiments: [{ id: 'a', ...experiment, ...more }] }));
  const entries = () => readdirSync(join(space.cache, 'stages'));
  return { ...space, again, change, entries };
}

test('datasets and references come from the cache, and the workflow never does', async () => {
  const { again, cli } = cached({ dataset: dataset(), reference: reference(), workflow, scorers: [agreement] });
  expect(await again()).toMatchObject({ code: 0, ran: 'dataset reference workflow' });
  const second = await again();
  expect(second).toMatchObject({
    code: 0,
    ran: 'workflow',
    metrics: { same: 1, 'reference.wall_s': { unavailable: 'it came from the cache' } },
  });
  expect(second.stderr).toContain('dataset came from the cache; reference came from the cache');
  expect((await again(['--no-cache'])).ran).toBe('dataset reference workflow');
  expect((await cli(['cache', 'list'])).stdout).toMatch(/^stage .* a\/reference \(command\)$/m);
  expect((await cli(['cache', 'clear'])).stdout).toContain('Removed 2 stages');
  expect((await again()).ran).toBe('dataset reference workflow');
});

test('a stage says why it ran again', async () => {
  const made = (more = {}) =>
    dataset('cat {here}/forgotten > data', {
      source: 'code',
      version: ['cat', 'version'],
      env: { A: '${A:-}' },
      ...more,
    });
  const { again, change, write } = cached(
    { dataset: made(), reference: reference(), workflow },
    { 'experiments/code': '1', 'experiments/version': '1', 'experiments/forgotten': '1' },
  );
  const reasons = async (...args) =>
    (await again(...args)).stages.slice(0, 2).map(({ cache }) => cache.reason ?? 'hit');
  expect(await reasons()).toEqual(['it is not in the cache yet', 'it is not in the cache yet']);
  write('experiments/code', '2');
  expect(await reasons()).toEqual(['its source or version changed', 'hit']);
  write('experiments/version', '2');
  expect(await reasons()).toEqual(['its source or version changed', 'hit']);
  write('experiments/forgotten', '2');
  expect(await reasons()).toEqual([expect.stringMatching(/forgotten changed$/), 'its input {in.data} changed']);
  change({ dataset: made({ metrics: { patterns: {} } }) });
  expect(await reasons()).toEqual(['its parameters changed', 'hit']);
  expect(await reasons([], { A: 'x' })).toEqual(['its environment changed', 'hit']);
  expect((await again(['--seed', '2'], { A: 'x' })).stderr).toContain('dataset ran: the seed changed');
});

test.each([
  ['has no identity', { dataset: dataset(undefined, { version: undefined }) }, 'neither "source" nor "version"'],
  ['is timed', { dataset: dataset(), gates: { 'dataset.wall_s': { max: 99, because: 'b' } } }, 'its costs are judged'],
  ['lists its own folder', { dataset: dataset('echo {out}/movie > data') }, "names this run's folder"],
  ['links elsewhere', { dataset: dataset('ln -s {here}/a.yaml data') }, 'links outside'],
])('a dataset that %s is not cached', async (_, experiment, reason) => {
  const { again } = cached({ ...experiment, workflow });
  await again();
  expect(await again()).toMatchObject({ code: 0, ran: 'dataset workflow', stderr: expect.stringContaining(reason) });
});

test('a file beside an input, a named folder, a path in a variable and a program on PATH all count', async () => {
  const made = noting('dataset', 'touch data; cat {here}/parts/* $EXTRA/more > data.body; tool', {
    outputs: { data: 'data' },
  });
  const { again, write, path } = cached(
    {
      dataset: made,
      database: { use: 'command', run: ['tool'], version: ['true'] },
      reference: reference('cp {in.data}.body answer'),
      workflow,
    },
    { 'experiments/parts/a': '1', 'extra/more': '1', 'bin/tool': '#!/bin/sh\n: 1' },
  );
  const env = { EXTRA: path('extra'), PATH: `${path('bin')}:${process.env.PATH}` };
  const afterWriting = async (name, content) => {
    write(name, content);
    return (await again([], env)).stages.slice(0, 3).map(({ cache }) => cache.hit);
  };
  await again([], env);
  expect(await afterWriting('experiments/unrelated', '2')).toEqual([true, true, true]);
  expect(await afterWriting('experiments/parts/b', '2')).toEqual([false, true, false]);
  expect(await afterWriting('extra/more', '2')).toEqual([false, true, false]);
  expect(await afterWriting('bin/tool', '#!/bin/sh\n: 2')).toEqual([true, false, true]);
});

test('what ran on a source that was edited meanwhile is not kept', async () => {
  const editing = dataset('echo 2 > {here}/code; touch data', { version: undefined });
  const { again, write } = cached(
    { dataset: editing, reference: { ...reference(), source: 'code' }, workflow },
    { 'experiments/code': '1' },
  );
  expect((await again()).stderr).toContain('its source changed during the run');
  write('experiments/code', '1');
  expect((await again()).ran).toContain('reference');
});

test('a workflow that writes to its input poisons nothing', async () => {
  const vandal = shell('cp {in.data} answer; echo 9 >> {in.data}; touch {in.data}.index', {
    outputs: { answer: 'answer' },
  });
  const { again } = cached({
    dataset: dataset(),
    reference: reference(),
    workflow: vandal,
    scorers: [agreement, shell('echo lines $(wc -l < {in.answer}) > metrics.tsv')],
  });
  for (let run = 0; run < 3; run++) expect((await again()).metrics).toMatchObject({ same: 1, lines: 1 });
});

test('a step that writes beside its input is not cached, and nor is what follows', async () => {
  const { again } = cached({
    dataset: dataset(),
    database: noting('database', 'touch {in.data}.index'),
    reference: reference(),
    workflow: shell('cat {in.data}.index'),
  });
  await again();
  expect(await again()).toMatchObject({ code: 0, ran: 'database reference' });
});

test.each([
  ['exit 1', 'dataset reference', ''],
  ['kill -9 $$', 'dataset reference', 'reference'],
  ['kill -TERM $$', 'dataset reference', 'reference'],
  ['no-such-program', 'dataset reference', 'reference'],
  ['echo No space left on device; exit 1', 'dataset reference', 'reference'],
  [`python3 -c "import subprocess; subprocess.run(['no-such-tool'])"`, 'dataset reference', 'reference'],
  ['sleep 60', 'dataset reference', 'reference'],
])("a reference's ending in %j is cached only if it is a refusal", async (script, first, second) => {
  const { again } = cached({
    timeout: script.startsWith('sleep') ? 1 : 60,
    dataset: dataset(),
    reference: reference(script),
    workflow,
    scorers: [agreement],
  });
  expect(await again()).toMatchObject({ code: 1, ran: first, error: { stage: 'reference' } });
  expect(await again()).toMatchObject({ code: 1, ran: second, error: { stage: 'reference' } });
});

test('scorers judge the reference or against it, and an optional one outlives its refusal', async () => {
  const table = (rows) => shell(`printf 'id\\n${rows}' > t`, { outputs: { table: 't' }, version: ['true'] });
  const scorer = (as, more) => ({ use: 'table', key: 'id', as, optional: true, ...more });
  const { again, change } = cached({
    dataset: { ...table('1\\n2\\n3\\n4'), outputs: {}, truth: { table: 't' } },
    reference: table('1\\n2'),
    workflow: table('1\\n3\\n4'),
    scorers: [scorer('ours'), scorer('theirs', { of: 'reference' }), scorer('agreement', { against: 'reference' })],
  });
  expect((await again()).metrics).toMatchObject({
    'ours.recall': 0.75,
    'theirs.recall': 0.5,
    'agreement.recall': 0.5,
    'agreement.precision': 1 / 3,
  });
  change({ reference: { ...table(''), run: ['false'] } });
  for (let run = 0; run < 2; run++)
    expect(await again()).toMatchObject({
      code: 0,
      metrics: {
        'ours.recall': 0.75,
        'theirs.recall': { unavailable: expect.stringContaining('the reference refused') },
      },
    });
});

test('the cap evicts what was used longest ago, and what is over it is not kept', async () => {
  const { again, entries } = cached({ dataset: dataset('head -c 400000 /dev/zero > data'), workflow });
  const run = async (seed, cap = '1M') =>
    (await again(['--seed', seed], { TRUTHGATE_CACHE_SIZE: cap })).ran.includes('dataset');
  expect([await run('1'), await run('2'), await run('1'), await run('3'), await run('1'), await run('2')]).toEqual([
    true,
    true,
    false,
    true,
    false,
    true,
  ]);
  expect(entries()).toHaveLength(2);
  expect([await run('4', '100K'), await run('4', '100K')]).toEqual([true, true]);
});

test('an entry that is damaged is made again, and a cache that cannot be written harms nothing', async () => {
  const { again, entries, cache, write } = cached({ dataset: dataset('echo 1 > data; echo 1 > beside'), workflow });
  await again();
  writeFileSync(join(cache, 'stages', entries()[0], 'out/data'), '2\n');
  expect(await again()).toMatchObject({ ran: 'dataset workflow', stderr: expect.stringContaining('damaged') });
  rmSync(join(cache, 'stages', entries()[0], 'out/beside'));
  expect((await again()).ran).toBe('dataset workflow');
  expect((await again()).ran).toBe('workflow');
  expect(await again([], { TRUTHGATE_CACHE: write('a-file', '') })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('cannot be cached'),
  });
});

const MANY = 'mkdir data; for n in $(seq 150); do head -c 20000 /dev/zero > data/$n; done';
const counted = {
  workflow: shell('echo bytes $(cat {in.data}/* | wc -c) > metrics.tsv'),
  gates: { bytes: { min: 3e6, max: 3e6, because: 'b' } },
};

test('runs side by side, and clearing meanwhile, all give the right result', async () => {
  const space = catalogue([{ id: 'a', matrix: { repeat: [1, 2, 3, 4] }, dataset: dataset(MANY), ...counted }]);
  let isOver = false;
  const runs = Promise.all([1, 2, 3].map((run) => space.cli(['run', '--out', `run-${run}`]))).finally(() => {
    isOver = true;
  });
  while (!isOver) expect((await space.cli(['cache', 'clear'])).code).toBe(0);
  expect((await runs).map(({ code }) => code)).toEqual([0, 0, 0]);
});

test('a kill in the middle of storing leaves no entry, and its remains are swept', async () => {
  const { again, start, entries, cache } = cached({ dataset: dataset(MANY), ...counted });
  const { child, done } = start(['run']);
  await vi.waitFor(() => expect(entries()).not.toEqual([]), { timeout: 20_000, interval: 1 });
  child.kill('SIGKILL');
  await done;
  expect((await again()).code).toBe(0);
  expect(await again()).toMatchObject({ code: 0, ran: '' });
  expect(entries()).toHaveLength(1);
  expect(existsSync(join(cache, 'stages', entries()[0], 'entry.json'))).toBe(true);
});

test("clearing leaves alone what is not the cache's own", async () => {
  const space = catalogue([], { 'home/downloads/thesis.pdf': 'mine', 'home/stages/notes/a': 'mine' });
  expect((await space.cli(['cache', 'clear'], { TRUTHGATE_CACHE: space.path('home') })).code).toBe(0);
  expect(['home/downloads/thesis.pdf', 'home/stages/notes/a'].map(space.read)).toEqual(['mine', 'mine']);
});
