import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the git work tree around a folder, or else `outsideGit`. */
export function findCheckout(folder: string, outsideGit: string): string {
  for (let candidate = folder; candidate !== dirname(candidate); candidate = dirname(candidate)) {
    if (existsSync(join(candidate, '.git'))) return candidate;
  }
  return outsideGit;
}
