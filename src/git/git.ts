import { spawnSync } from 'node:child_process';

/** What git prints, or nothing when it fails or is not installed. */
export function git(folder: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync('git', ['--no-optional-locks', ...args], {
    cwd: folder,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return status === 0 ? stdout.trimEnd() : undefined;
}
