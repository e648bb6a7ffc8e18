import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, test } from 'vitest';

export const ROOT = resolve(import.meta.dirname, '../..');

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'truthgate-test-')));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** A fresh folder with these files, and the real command line to run in it. */
export function workspace(files = {}) {
  const folder = mkdtempSync(join(scratch, 'w-'));
  const path = (name) => join(folder, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
    return path(name);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const read = (name) => readFileSync(path(name), 'utf8');

  const start = (args, env = {}) => {
    const child = spawn(process.execPath, [join(ROOT, 'dist/cli.js'), ...args], {
      cwd: folder,
      env: { ...process.env, TRUTHGATE_CACHE: `${folder}-cache`, ...env },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
    return { child, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
  };
  const cli = (args, env) => start(args, env).done;
  const run = async (args = [], env = {}) => {
    const result = await cli(['run', '--out', 'run', ...args], env);
    if (!existsSync(path('run/summary.json'))) throw new Error(result.stderr);
    const summary = JSON.parse(read('run/summary.json'));
    return { ...result, summary, results: summary.experiments };
  };
  return { folder, cache: `${folder}-cache`, path, write, read, start, cli, run };
}

/** A workspace whose catalogue is this YAML text, or these experiments. */
export function catalogue(content, files = {}) {
  const text = typeof content === 'string' ? content : JSON.stringify({ experiments: content }, null, 2);
  return workspace({ 'experiments/a.yaml': text, ...files });
}

export function shell(script, more = {}) {
  return { use: 'command', run: ['sh', '-c', script], ...more };
}

/** Skipped when TRUTHGATE_DATA is unset. */
export const testWithData = test.skipIf(!process.env.TRUTHGATE_DATA);

export function dataFile(name) {
  const path = resolve(process.env.TRUTHGATE_DATA, name);
  if (!existsSync(path)) throw new Error(`TRUTHGATE_DATA is set, but ${path} is missing`);
  return path;
}

export function isAlive(pid) {
  return existsSync(`/proc/${pid}`) && !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));
}
