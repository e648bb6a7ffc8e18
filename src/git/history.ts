import { posix } from 'node:path';
import { InputError } from '../core/errors.js';
import { git } from './git.js';
import { resolveCommit } from './worktree.js';

export interface Message {
  commit: string;
  text: string;
}

/** Where HEAD left the ref, so that what the ref has gained since is not taken for a change on this side. */
export function forkPoint(folder: string, ref: string): string {
  const base = git(folder, 'merge-base', resolveCommit(folder, ref), 'HEAD');
  if (base) return base;
  throw new InputError(`HEAD and "${ref}" share no history; in a shallow clone, fetch it`);
}

export function messagesSince(folder: string, commit: string): Message[] {
  const log = git(folder, 'log', '-z', '--no-show-signature', '--format=%H%n%B', `${commit}..HEAD`) ?? '';
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => ({ commit: entry.slice(0, entry.indexOf('\n')), text: entry.slice(entry.indexOf('\n')) }));
}

/** The wanted files directly in a folder, as they were at a commit. Links and a move of the folder are followed. */
export function filesAt(
  folder: string,
  commit: string,
  isWanted: (name: string) => boolean,
): { name: string; text: string }[] {
  const now = git(folder, 'rev-parse', '--show-prefix') ?? '';
  const files = filesIn(folder, commit, now, isWanted);
  const former = files.length === 0 ? formerPrefix(folder, commit, now, isWanted) : undefined;
  return former === undefined ? files : filesIn(folder, commit, former, isWanted);
}

/** Where the folder's wanted files were, if git sees that they have moved since the commit. */
function formerPrefix(
  folder: string,
  commit: string,
  prefix: string,
  isWanted: (name: string) => boolean,
): string | undefined {
  const renames =
    git(
      folder,
      '-c',
      'diff.relative=false',
      'diff',
      '-z',
      '--name-status',
      '--find-renames=20%',
      '--diff-filter=R',
      commit,
    ) ?? '';
  const moves = Array.from(renames.matchAll(/R\d+\0([^\0]+)\0([^\0]+)/g), ([, from, to]) => ({ from, to }));
  const { from } = moves.find(({ to }) => to === prefix + posix.basename(to) && isWanted(posix.basename(to))) ?? {};
  return from?.slice(0, from.lastIndexOf('/') + 1);
}

function filesIn(
  folder: string,
  commit: string,
  prefix: string,
  isWanted: (name: string) => boolean,
): { name: string; text: string }[] {
  const entries = git(folder, 'ls-tree', '-z', '--full-tree', `${commit}:${prefix}`)?.split('\0') ?? [];
  return entries.flatMap((entry) => {
    const [, mode, object, name = ''] = /^(\d+) blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (!isWanted(name)) return [];
    const content = git(folder, 'cat-file', 'blob', object);
    const text =
      mode === '120000' ? git(folder, 'cat-file', 'blob', `${commit}:${posix.join(prefix, content ?? '')}`) : content;
    return text === undefined ? [] : { name, text };
  });
}
