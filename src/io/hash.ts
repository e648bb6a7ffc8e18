import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from '../core/artifact.js';

const CHUNK_BYTES = 1 << 20;

export function hashText(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** The SHA-256 of a file. For a folder or a list, that of the sorted names with the hash of each. */
export async function hashPaths(paths: Paths, signal?: AbortSignal): Promise<string> {
  if (typeof paths === 'string') {
    const stats = statSync(paths);
    if (stats.isDirectory()) return hashPaths(await filesUnder(paths), signal);
    // Reading a pipe or a device could block for ever.
    if (!stats.isFile()) return hashText('');
    if (stats.size <= CHUNK_BYTES) return hashText(readFileSync(paths));
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(paths, { highWaterMark: CHUNK_BYTES, signal })) hash.update(chunk);
    return hash.digest('hex');
  }
  const entries: [string, string][] = [];
  for (const name of Object.keys(paths).sort()) entries.push([name, await hashPaths(paths[name], signal)]);
  return hashText(JSON.stringify(entries));
}

async function filesUnder(folder: string): Promise<Record<string, string>> {
  const { glob } = await import('tinyglobby');
  const names = await glob('**', { cwd: folder, dot: true });
  return Object.fromEntries(names.map((name) => [name, join(folder, name)]));
}
