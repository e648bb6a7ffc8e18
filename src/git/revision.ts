import { spawnSync } from 'node:child_process';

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
