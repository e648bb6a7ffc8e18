// Builds dist/: the WebAssembly kernels, the bundles, and the licences of what the bundles contain.
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import asc from 'assemblyscript/asc';
import { build } from 'esbuild';

async function compileKernels() {
  // Shared memory grows in place, so typed-array views stay valid. Each thread still has its own.
  const flags = `-O3 --debug --noAssert --runtime stub --use abort= --importMemory --sharedMemory
    --initialMemory 1 --maximumMemory 65536 --enable simd,threads`.split(/\s+/);
  const { error, stderr } = await asc.main(['src/numerics/kernels/index.ts', '-o', 'dist/kernels.wasm', ...flags]);
  if (error) throw new Error(stderr.toString());
}

/**
 * Importing one of Node's modules runs all its lazy getters, which loads streams, promises and more; requiring it
 * does not. And commander requires child_process, and with it the network stack, for a feature that we do not use.
 */
const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(plugin) {
    plugin.onResolve({ filter: /^node:/ }, ({ path, namespace, importer }) => {
      if (namespace === 'builtin') return { path, external: true };
      return {
        path,
        namespace: path === 'node:child_process' && importer.includes('commander') ? 'unused' : 'builtin',
      };
    });
    plugin.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
    plugin.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};

async function bundle(entryPoints, minifyIdentifiers) {
  const { metafile } = await build({
    entryPoints,
    outdir: 'dist',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    minifyWhitespace: true,
    minifySyntax: true,
    minifyIdentifiers,
    // The ES builds of libraries can be pruned, and start faster than their CommonJS ones.
    mainFields: ['module', 'main'],
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    // It loads its own compiler by path.
    external: ['jiti'],
    metafile: true,
    plugins: [lazyBuiltins],
    // Bundled CommonJS packages call require() for Node's own modules.
    banner: { js: 'const require = process.getBuiltinModule;' },
  });
  return Object.keys(metafile.inputs);
}

async function bundlePages() {
  const { metafile } = await build({
    entryPoints: ['report.tsx', 'ui.tsx', 'style.css'].map((name) => `src/web/page/${name}`),
    outdir: 'dist/page',
    bundle: true,
    minify: true,
    target: 'es2023',
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

function writeLicences(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
      '\n\n',
    );
  });
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', sections.join(`\n${'-'.repeat(80)}\n`));
}

/** Cached stages and shards are told apart by it. */
function writeBuildHash() {
  const hash = createHash('sha256');
  for (const name of readdirSync('dist', { recursive: true })
    .filter((each) => each.includes('.') && !each.startsWith('page'))
    .sort())
    hash.update(readFileSync(join('dist', name)));
  writeFileSync('dist/build.sha256', hash.digest('hex'));
}

rmSync('dist', { recursive: true, force: true });
mkdirSync('dist');
cpSync('src/kits/radio/peers', 'dist/peers', { recursive: true, filter: (path) => !path.endsWith('.ts') });
// Short names make the command line start sooner. Stages and the library keep theirs, for profiles and stack traces.
const bundles = [
  bundle(['src/cli.ts'], true),
  bundle(['src/index.ts', 'src/radio.ts', 'src/cryoem.ts', 'src/proteomics.ts', 'src/task.ts'], false),
  // All of zod, for plug-ins. The other bundles hold only what they use.
  bundle({ zod: 'zod' }, true),
  bundlePages(),
];
await compileKernels();
writeLicences((await Promise.all(bundles)).flat());
writeBuildHash();
