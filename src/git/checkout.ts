import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The top of the git work tree around a folder. Outside git, the folder's parent, which is where it would be. */
export function findCheckout(folder: string): string {
  for (let candidate = folder; candidate !== dirname(candidate); candidate = dirname(candidate)) {
    if (existsSync(join(candidate, '.git'))) return candidate;
  }
  return dirname(folder);
}

/** Both are null outside git. The commit is also null before the first one. */
export interface Revision {
  commit: string | null;
  dirty: boolean | null;
}

export function describeRevision(folder: string): Revision {
  const args = ['--no-optional-locks', 'status', '--porcelain=v2', '--branch'];
  const { status, stdout } = spawnSync('git', args, { cwd: folder, encoding: 'utf8', maxBuffer: Infinity });
  if (status !== 0) return { commit: null, dirty: null };
  return { commit: /^# branch\.oid ([0-9a-f]+)$/m.exec(stdout)?.[1] ?? null, dirty: /^[^#\n]/m.test(stdout) };
}
