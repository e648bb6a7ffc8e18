import { relative } from 'node:path';
import type { Paths } from '../../core/artifact.js';
import { match } from '../../io/glob.js';

/** One match is a path; several are a list keyed by relative path. Every pattern must match. */
export async function locate(
  patterns: readonly string[],
  folder: string,
  missing: (pattern: string) => Error,
): Promise<Paths> {
  const paths: string[][] = [];
  for (const pattern of patterns) {
    const found = await match(pattern, folder);
    if (found.length === 0) throw missing(pattern);
    paths.push(found);
  }
  const all = paths.flat();
  return all.length === 1 ? all[0] : Object.fromEntries(all.map((path) => [relative(folder, path), path]));
}

export async function locateRoles(
  roles: Record<string, string[]>,
  folder: string,
  missing: (role: string, pattern: string) => Error,
): Promise<Record<string, Paths>> {
  const located: Record<string, Paths> = {};
  for (const [role, patterns] of Object.entries(roles))
    located[role] = await locate(patterns, folder, (pattern) => missing(role, pattern));
  return located;
}
