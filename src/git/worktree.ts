import { cpSync, lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.js';
import { git } from './git.js';

const LATEST_TAG = 'latest-tag';

/** On a release's own commit that is the release before, since comparing it with itself would always pass. */
function latestTag(checkout: string): string | undefined {
  const isRelease =
    git(checkout, 'tag', '--points-at', 'HEAD') && !git(checkout, 'status', '--porcelain', '--untracked-files=no');
  return git(checkout, 'describe', '--tags', '--abbrev=0', isRelease ? 'HEAD^' : 'HEAD');
}

export function resolveCommit(checkout: string, ref: string): string {
  if (git(checkout, 'rev-parse', '--git-dir') === undefined)
    throw new InputError(`${checkout} is not a git checkout, so it has no "${ref}"`);
  const name = ref === LATEST_TAG ? latestTag(checkout) : ref;
  const commit = name && git(checkout, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
  if (commit) return commit;
  throw new InputError(
    `${checkout} has no ${name ? `commit "${name}"` : 'tag before HEAD'}; in a shallow clone, fetch the history and tags`,
  );
}

/** A work tree at a commit. It is a clone that borrows the objects, so even a kill leaves no trace in the repository. */
export function checkOut(checkout: string, commit: string, folder: string): void {
  const cloned = git(checkout, 'clone', '--quiet', '--shared', '--no-checkout', '.', folder) !== undefined;
  if (!cloned || git(folder, 'checkout', '--quiet', '--detach', commit) === undefined) {
    throw new InputError(`git could not check out ${commit} from ${checkout} into ${folder}`);
  }
}

/** Brings a work tree of HEAD up to the checkout as it stands: edits, deletions, and new files that are not ignored. */
export function copyChanges(checkout: string, folder: string, leaveOut: string): void {
  const edited = git(checkout, 'diff', '--name-only', '--no-renames', '-z', 'HEAD');
  const added = git(checkout, 'ls-files', '--others', '--exclude-standard', '-z');
  for (const name of `${edited}\0${added}`.split('\0').filter(Boolean)) {
    const [source, target] = [join(checkout, name), join(folder, name)];
    if (source.startsWith(join(leaveOut, '/'))) continue;
    rmSync(target, { recursive: true, force: true });
    if (lstatSync(source, { throwIfNoEntry: false }))
      cpSync(source, target, { recursive: true, verbatimSymlinks: true });
  }
}
