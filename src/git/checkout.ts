import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the git work tree around a folder. Outside git, the folder's parent, which is where it would be. */
export function findCheckout(folder: string): string {
  for (let candidate = folder; candidate !== dirname(candidate); candidate = dirname(candidate)) {
    if (existsSync(join(candidate, '.git'))) return candidate;
  }
  return dirname(folder);
}
