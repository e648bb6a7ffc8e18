import { lstatSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { match } from './locate.js';

/** Changes whenever the file, or anything in the folder, is written. */
function stampOf(path: string, stat: typeof statSync = statSync): string {
  const stats = stat(path, { bigint: true, throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => stampOf(join(path, name), lstatSync)) : [];
  return [stats?.ino, stats?.size, stats?.ctimeNs, ...inside].join();
}

/**
 * Notes what the patterns match before a program runs. The returned function names one for which the program then
 * wrote nothing, since what an earlier step or run left must not pass for its work.
 */
export async function watchForStale(
  patterns: readonly string[],
  folder: string,
): Promise<() => Promise<string | undefined>> {
  const snapshot = async (pattern: string): Promise<string> =>
    (await match(pattern, folder)).map((path) => stampOf(path)).join();
  const before = await Promise.all(patterns.map(snapshot));
  return async () => {
    for (const [index, pattern] of patterns.entries())
      if (before[index] && before[index] === (await snapshot(pattern))) return pattern;
    return undefined;
  };
}
