import { hashText } from '../io/hash.js';
import { git } from './git.js';

/** All are null outside git. The commit is also null before the first one. */
export interface Revision {
  commit: string | null;
  dirty: boolean | null;
  /** Of the commit and of every uncommitted change to a tracked file. */
  sourceSha256: string | null;
  unavailable?: string;
}

export function describeRevision(folder: string): Revision {
  const status = git(folder, 'status', '--porcelain=v2', '--branch');
  if (status === undefined)
    return { commit: null, dirty: null, sourceSha256: null, unavailable: 'this is not a git checkout' };
  const commit = /^# branch\.oid ([0-9a-f]+)$/m.exec(status)?.[1] ?? null;
  const changes = /^[12u] /m.test(status) ? git(folder, 'diff', '--no-ext-diff', '--binary', 'HEAD') : '';
  return { commit, dirty: /^[^#\n]/m.test(status), sourceSha256: hashText(`${commit}\n${changes}`) };
}

/** A warning if the tracked source is no longer what it was. */
export function sourceWarnings(folder: string, before: Revision): string[] {
  const changed = before.sourceSha256 && describeRevision(folder).sourceSha256 !== before.sourceSha256;
  return changed ? ['the source changed during the run, so the results may mix two versions'] : [];
}
