import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { startUi } from '../support/pages.js';
import { catalogue, isAlive, shell } from '../support/workspace.js';

async function client(project) {
  const { url, stop } = await startUi(project);
  const { origin, searchParams } = new URL(url);
  const ask = async (path, query = {}, { body, headers } = {}) => {
    const address = `${origin}${path}?${new URLSearchParams({ token: searchParams.get('token'), ...query })}`;
    const sent = request(address, { method: body ? 'POST' : 'GET', headers }).end(body && JSON.stringify(body));
    const [response] = await once(sent, 'response');
    const content = await text(response);
    return { code: response.statusCode, headers: response.headers, content, json: () => JSON.parse(content) };
  };
  const state = async () => (await ask('/api/launcher')).json();
  return { ask, state, origin, stop };
}

const experiments = [
  {
    id: 'quick',
    workflow: shell('echo "<script>" > page.html; echo "m 1" > metrics.tsv'),
    gates: { m: { min: 1, because: 'x' } },
  },
  { id: 'slow', workflow: shell('echo $$ > "{here}/pid"; exec sleep 60') },
];

test('only the printed address is served', async () => {
  const project = catalogue(experiments);
  const { ask, state, origin } = await client(project);
  expect(origin).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const body = { ids: ['quick'] };
  for (const [query, headers, code] of [
    [{ token: '' }, {}, 401],
    [{ token: 'guess' }, {}, 401],
    [{}, { host: 'other.test' }, 403],
    [{}, { host: 'localhost.other.test' }, 403],
    [{}, { origin: 'http://other.test' }, 403],
    [{}, { origin: 'null' }, 403],
  ]) {
    expect((await ask('/', query, { headers })).code).toBe(code);
    expect((await ask('/api/launch', query, { headers, body })).code).toBe(code);
  }
  expect((await ask('/api/launch', {}, { body: { ids: ['--out=x'] } })).code).toBe(400);
  expect(await state()).toMatchObject({ phase: 'idle' });
  expect((await ask('/', {}, { headers: { origin } })).code).toBe(200);
});

test('a run is the one that the command line makes, and nothing outside it is served', async () => {
  const project = catalogue(experiments, { 'private.txt': 'secret', 'truthgate-runs/stray/a.txt': 'secret' });
  const { ask, state } = await client(project);
  const { name } = (await ask('/api/launch', {}, { body: { ids: ['quick'] } })).json();
  await expect.poll(state, { timeout: 20_000 }).toMatchObject({ phase: 'ended', verdict: { status: 'passed' } });
  const run = `truthgate-runs/${name}`;
  expect(JSON.parse(project.read(`${run}/summary.json`)).experiments.quick.metrics.m).toBe(1);

  const page = await ask('/api/download', { name, path: 'quick/workflow/out/page.html' });
  expect([page.content, page.headers['content-type']]).toEqual(['<script>\n', 'application/octet-stream']);

  await project.run(['quick']);
  symlinkSync(project.path('private.txt'), project.path(`${run}/file-link`));
  symlinkSync(project.folder, project.path(`${run}/folder-link`));
  symlinkSync(project.path('run'), project.path('truthgate-runs/linked'));
  expect((await ask('/api/runs')).json().map((each) => each.name)).toEqual([name]);
  for (const query of [
    ...['../../private.txt', project.path('private.txt'), 'file-link', 'folder-link/private.txt'].map((path) => ({
      name,
      path,
    })),
    { name: '..', path: 'private.txt' },
    { name: 'stray', path: 'a.txt' },
    { name: 'linked', path: 'summary.json' },
  ])
    for (const route of ['/api/file', '/api/download']) expect((await ask(route, query)).code).toBe(400);
});

test('one run goes at a time, and stopping the server stops it', async () => {
  const project = catalogue(experiments);
  const { ask, state, stop } = await client(project);
  const launch = () => ask('/api/launch', {}, { body: { ids: ['slow'] } });
  expect((await Promise.all([launch(), launch()])).map(({ code }) => code).sort()).toEqual([200, 409]);
  await expect.poll(state, { timeout: 20_000 }).toMatchObject({ running: [{ id: 'slow', stage: 'workflow' }] });
  await expect.poll(() => project.read('experiments/pid')).toMatch(/\d/);
  expect((await ask('/api/runs')).json()).toMatchObject([{ status: 'running' }]);
  await stop();
  const [name, ...others] = readdirSync(project.path('truthgate-runs')).filter((each) => /^\d/.test(each));
  expect(others).toEqual([]);
  expect(JSON.parse(project.read(`truthgate-runs/${name}/summary.json`)).experiments.slow.error.class).toBe(
    'interrupted',
  );
  expect(isAlive(project.read('experiments/pid').trim())).toBe(false);
});
