import { expect, test } from 'vitest';
import { sendFile, serve } from '../support/server.js';
import { catalogue, shell } from '../support/workspace.js';

const component = (name, kind, body, more = '') => `defineComponent({
  name: '${name}', summary: 'a test', kinds: ['${kind}'], parameters: z.strictObject({ n: z.int().default(1) }),
  contract: () => ({ metrics: 'open' }), load: async () => ({ ${body} }), ${more} })`;
const IMPORTS = "import { defineComponent, InputError } from 'truthgate';\nimport * as z from 'zod';\n";
const using = (plugin, experiment, files) =>
  catalogue(JSON.stringify({ plugins: [plugin], experiments: [{ id: 'a', ...experiment }] }), files);
const doubling = component(
  'mine/double',
  'workflow',
  'run: async ({ n }) => ({ metrics: { twice: 2 * n, nothing: 0 / 0, word: "x" } })',
);

test.each([
  ['./mine.ts', { 'experiments/mine.ts': `${IMPORTS}enum Unused { A }\nexport const double: unknown = ${doubling};` }],
  ['mine.mjs', { 'experiments/mine.mjs': `${IMPORTS}export default [${doubling}];` }],
  [
    './mine.cjs',
    {
      'experiments/mine.cjs': `const { defineComponent } = require('truthgate'); const z = require('zod'); exports.double = ${doubling};`,
    },
  ],
  [
    'a-kit',
    {
      'node_modules/a-kit/package.json': '{"name": "a-kit", "type": "module", "exports": "./kit.js"}',
      'node_modules/a-kit/kit.js': `${IMPORTS}export default ${doubling};`,
    },
  ],
])('the plug-in %s is validated, listed and run like a built-in', async (plugin, files) => {
  const space = using(plugin, { workflow: { use: 'mine/double', n: 21 } }, files);
  expect((await space.run()).results.a.metrics).toMatchObject({
    twice: 42,
    nothing: { unavailable: 'the value is NaN' },
    word: { unavailable: '"x" is not a number' },
  });
  expect((await space.cli(['components', 'mine/double'])).stdout).toMatch(/`n` +\| `1`/);
  expect((await space.cli(['schema'])).stdout).toContain('"const": "mine/double"');
  expect((await using(plugin, { workflow: { use: 'mine/double', n: 'x' } }, files).cli(['check'])).stderr).toMatch(
    /a\.yaml:1:\d+: mine\/double: n: expected number/,
  );
});

test.each([
  ['is not there', {}, 'no such package is installed'],
  ['does not parse', { 'experiments/mine.ts': 'export const = 1' }, 'cannot be loaded'],
  ['throws', { 'experiments/mine.ts': 'throw new Error("no licence")' }, 'no licence'],
  ['exports nothing', { 'experiments/mine.ts': 'export const a = 1' }, 'it exports no component'],
  [
    'lacks a part',
    { 'experiments/mine.ts': 'export const a = { name: "a", summary: "", kinds: ["scorer"] }' },
    'its component a: "parameters" is required',
  ],
  [
    'takes a name',
    { 'experiments/mine.ts': `${IMPORTS}export default ${component('table', 'scorer', '')}` },
    'is taken by a built-in',
  ],
])('a plug-in that %s is reported at its line', async (_, files, message) => {
  const { code, stderr } = await using('./mine.ts', { workflow: 'mine/double' }, files).cli(['check']);
  expect(code).toBe(2);
  expect(stderr).toMatch(/1 problem.*\nexperiments\/a\.yaml:1:13: /);
  expect(stderr).toContain(message);
});

test.each([
  ['throw new InputError("too small")', { class: 'input', message: 'too small' }],
  ['null.x', { class: 'crash' }],
  ['process.exit(0)', { class: 'crash', message: 'mine/bad ended without a result' }],
  ['for (;;);', { class: 'timeout' }],
])('a plug-in that does %j breaks only its own stage', async (statement, error) => {
  const files = {
    'experiments/mine.ts': `${IMPORTS}export default ${component('mine/bad', 'workflow', `async run() { ${statement} }`)}`,
  };
  expect(
    (await using('./mine.ts', { timeout: error.class === 'timeout' ? 1 : 60, workflow: 'mine/bad' }, files).run())
      .results.a.error,
  ).toMatchObject(error);
});

test("a plug-in's dataset downloads, and is cached until code that it loads lazily changes", async () => {
  const { origin } = await serve((request, response) => sendFile(request, response, Buffer.from('7')));
  const space = using(
    './mine.ts',
    { dataset: 'mine/data', workflow: shell('echo x $(cat {in.data}) > metrics.tsv') },
    {
      'experiments/mine.ts': `${IMPORTS}export default defineComponent({
      name: 'mine/data', summary: '', kinds: ['dataset'], parameters: z.strictObject({}),
      contract: () => ({ writes: ['data'], downloads: [{ url: '${origin}/n' }] }), setup: async () => ({ version: 'v1' }),
      load: () => import('./deep/run.js') })`,
      'experiments/deep/run.ts': `import { appendFileSync } from 'node:fs'; import { digit } from './digit';
      export async function run(_, { download, folder }) {
        appendFileSync(await download({ url: '${origin}/n' }, { folder }), digit);
        return { outputs: { data: 'n' } };
      }`,
      'experiments/deep/digit.ts': 'export const digit = "1";',
    },
  );
  const run = async () => JSON.parse((await space.cli(['run', '--json'], { http_proxy: '' })).stdout).experiments.a;
  expect(await run()).toMatchObject({
    metrics: { x: 71 },
    stages: [{ identity: { version: 'v1' }, downloads: [{ bytes: 1 }] }, {}],
  });
  expect((await run()).stages[0].cache.hit).toBe(true);
  space.write('experiments/deep/digit.ts', 'export const digit = "2";');
  expect((await run()).metrics.x).toBe(72);
});

test('a plug-in cannot hold up the command line, spoil its output, or download unrecorded', async () => {
  const hanging = component('mine/slow', 'workflow', '', 'setup: () => new Promise(() => {})');
  const sly = component(
    'mine/sly',
    'workflow',
    "run: (_, { download, folder }) => download({ url: '${UNSET}' }, { folder })",
  );
  const files = {
    'experiments/mine.ts': `${IMPORTS}console.log('hello'); setInterval(() => {}, 999); export default [${hanging}, ${sly}]`,
  };
  const errorOf = async (experiment) =>
    JSON.parse((await using('./mine.ts', experiment, files).cli(['run', '--json'])).stdout).experiments.a.error;
  expect(await errorOf({ timeout: 0.2, workflow: 'mine/slow' })).toMatchObject({ class: 'timeout' });
  expect((await errorOf({ workflow: 'mine/sly' })).message).toContain('neither in its contract');
});
