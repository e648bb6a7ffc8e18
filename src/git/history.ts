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

/** The wanted files directly in a folder, as they were at a commit. Links inside the repository are followed. */
export function filesAt(
  folder: string,
  commit: string,
  isWanted: (name: string) => boolean,
): { name: string; text: string }[] {
  const prefix = git(folder, 'rev-parse', '--show-prefix') ?? '';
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
