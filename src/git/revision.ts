import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hashText } from '../io/hash.js';
import { git } from './git.js';

/** All are null outside git. The commit is also null before the first one. */
export interface Revision {
  commit: string | null;
  dirty: boolean | null;
  /** Of the commit, every uncommitted change to a tracked file, and the untracked files of code. */
  sourceSha256: string | null;
  unavailable?: string;
}

/** Other untracked files are mostly data and outputs, which may be huge and which runs themselves write. */
export const CODE = /\.(c|cc|cpp|cu|cxx|f|f90|go|h|hpp|java|jl|js|m|mjs|pl|py|r|rs|sh|ts)$/i;

/** A workflow may write scripts, which are no part of the source. */
function isOutput(path: string): boolean {
  const parent = dirname(path);
  return (
    parent !== path && !existsSync(join(parent, '.git')) && (existsSync(join(parent, 'run.json')) || isOutput(parent))
  );
}

function untrackedCode(folder: string): unknown[] {
  const names = git(folder, 'ls-files', '--others', '--exclude-standard', '-z', ':/')?.split('\0') ?? [];
  return names
    .filter((name) => CODE.test(name) && !isOutput(join(folder, name)))
    .map((name) => {
      const path = join(folder, name);
      return [name, statSync(path, { throwIfNoEntry: false })?.isFile() && hashText(readFileSync(path))];
    });
}

export function describeRevision(folder: string): Revision {
  const status = git(folder, 'status', '--porcelain=v2', '--branch');
  if (status === undefined)
    return { commit: null, dirty: null, sourceSha256: null, unavailable: 'this is not a git checkout' };
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1] ?? null;
  const changes = /^[12u] /m.test(status) ? git(folder, 'diff', '--no-ext-diff', '--binary', 'HEAD') : '';
  return {
    commit,
    dirty: /^[^#\n]/m.test(status),
    sourceSha256: hashText(JSON.stringify([commit, changes, /^\? /m.test(status) ? untrackedCode(folder) : []])),
  };
}

/** A warning if the source is no longer what it was. */
export function sourceWarnings(folder: string, before: Revision): string[] {
  const changed = before.sourceSha256 && describeRevision(folder).sourceSha256 !== before.sourceSha256;
  return changed ? ['the source changed during the run, so the results may mix two versions'] : [];
}
