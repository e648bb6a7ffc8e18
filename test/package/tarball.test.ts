import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { ROOT, workspace } from '../support/workspace.js';

const space = workspace({ 'package.json': '{"private": true, "type": "module"}' });

function run(program, args, env = {}) {
  const result = spawnSync(program, args, {
    cwd: space.folder,
    encoding: 'utf8',
    env: { ...process.env, ...env },
    maxBuffer: 1 << 28,
  });
  expect(result.status, result.stdout + result.stderr).toBe(0);
  return result;
}

const truthgate = (args, env) => run(space.path('node_modules/.bin/truthgate'), args.split(' '), env);

beforeAll(() => {
  execFileSync('npm', ['pack', '--silent', '--pack-destination', space.folder], { cwd: ROOT });
  run('npm', ['install', '--ignore-scripts', `./${readdirSync(space.folder).find((name) => name.endsWith('.tgz'))}`]);
});

test('the installed command finds sources on worker threads, with the same bytes as on one', () => {
  truthgate('radio sky --size 8192 --sources 16000 --out sky');
  const { stderr } = truthgate('radio find sky/image.fits --out two --threads 2', { NODE_DEBUG: 'worker' });
  expect(stderr).toContain(`starts worker script ${space.path('node_modules/truthgate/dist/task.js')}`);
  truthgate('radio find sky/image.fits --out one --threads 1');
  run('diff', ['-r', 'one', 'two']);
  expect(
    JSON.parse(truthgate('radio truth two/sources.fits sky/truth.fits --json').stdout).metrics.completeness_snr10,
  ).toBeGreaterThan(0.99);
});

test('init and run work from the installed place', () => {
  truthgate('init');
  truthgate('init radio');
  expect(truthgate('run').stdout).toContain('PASSED: 4 passed');
});

test('a TypeScript plug-in runs from the installed place, and has its types', () => {
  expect(truthgate('audit tones --dir node_modules/truthgate/examples').stdout).toContain(
    'PASSED: controls tripped a gate 1 time',
  );
  space.write('tones.mts', space.read('node_modules/truthgate/examples/tones.ts'));
  const types = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules/@types')];
  run(join(ROOT, 'node_modules/.bin/tsc'), ['--strict', '--noEmit', '--module', 'nodenext', ...types, 'tones.mts']);
});

test('the library imports with its types', () => {
  space.write(
    'use.mts',
    `import { checkCatalogue } from 'truthgate';
    import { dock } from 'truthgate/cryoem';
    import { scoreQuant } from 'truthgate/proteomics';
    import { findSources, simulateSky } from 'truthgate/radio';
    const sky = await simulateSky({ out: 'small', size: 128, sources: 4, snr: 50 });
    const found = await findSources(sky.outputs.image, { out: 'found', background: 'zero' });
    // @ts-expect-error: the options are typed
    const wrong = () => findSources('x', { out: 'y', background: 'none' });
    console.log(found.metrics.sources, typeof checkCatalogue, typeof wrong, typeof scoreQuant, typeof dock);`,
  );
  run(join(ROOT, 'node_modules/.bin/tsc'), ['--strict', '--module', 'nodenext', '--target', 'es2022', 'use.mts']);
  expect(run(process.execPath, ['use.mjs']).stdout).toBe('4 function function function function\n');
});
