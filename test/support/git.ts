import { execFileSync } from 'node:child_process';

/** Makes the workspace a repository, and returns git for it. `commit` takes everything. */
export function repository({ folder }) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args], {
      cwd: folder,
      encoding: 'utf8',
    }).trim();
  const commit = (message = 'Change') => {
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', message);
  };
  git('init', '--quiet', '--initial-branch=main');
  commit('Start');
  return { git, commit };
}
