// Whole folders: listing, copying, and noticing a change.
import { constants, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';

/** Everything in a folder, at any depth. Links are listed and not followed. */
export function* walk(folder: string): Generator<{ path: string; stats: Stats }> {
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    yield { path, stats };
    if (stats.isDirectory()) yield* walk(path);
  }
}

/** A copy that shares nothing writable with its source. Pipes and sockets hold no data, and are left out. */
export function copyTree(source: string, target: string): Promise<void> {
  return cp(source, target, {
    recursive: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
    filter(path) {
      const stats = lstatSync(path);
      return stats.isFile() || stats.isDirectory() || stats.isSymbolicLink();
    },
  });
}

/** Changes whenever the file, or anything in the folder, is written. */
export function stampOf(path: string, stat: typeof statSync = statSync): string {
  const stats = stat(path, { bigint: true, throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => stampOf(join(path, name), lstatSync)) : [];
  return [stats?.ino, stats?.size, stats?.ctimeNs, ...inside].join();
}
