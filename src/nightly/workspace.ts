// The runner's own mirror and checkout. The user's repository is only ever fetched from.
import { appendFileSync, chmodSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { InputError, StageError, toFailure } from '../core/errors.js';
import { expandVariables } from '../core/variables.js';
import { git } from '../git/git.js';
import { checkOut } from '../git/worktree.js';
import { onUserPath } from '../io/files.js';
import { logTail } from '../io/log.js';
import { walk } from '../io/tree.js';
import type { Config } from './config.js';
import { spawnerAt } from './station.js';

const MARKER = '.truthgate-workspace';
const FETCHED = 'refs/heads/night';

export class Workspace {
  readonly mirror: string;
  readonly #config: Config;

  /** Things in the folder get deleted, so it must be new, empty or ours already. */
  constructor(config: Config) {
    this.#config = config;
    this.mirror = join(config.workspace, 'mirror.git');
    const root = dirname(config.workspace);
    onUserPath(root, () => {
      mkdirSync(root, { recursive: true });
      if (!existsSync(join(root, MARKER)) && readdirSync(root).length > 0)
        throw new InputError(`${root}: the workspace holds files of someone else's; choose a new or empty folder`);
      writeFileSync(join(root, MARKER), '');
      mkdirSync(config.workspace, { recursive: true });
    });
  }

  /** Returns the commit at the tip of the branch. */
  async fetch(signal: AbortSignal, withOtherBranches = false): Promise<string> {
    const { branch } = this.#config;
    if (git(this.mirror, '--git-dir=.', 'rev-parse', '--git-dir') === undefined) {
      rmSync(this.mirror, { recursive: true, force: true });
      await this.#git(
        signal,
        this.#config.workspace,
        'init',
        '--quiet',
        '--bare',
        `--initial-branch=night`,
        this.mirror,
      );
    }
    // Only a killed git can have left these, since the caller holds the lock.
    for (const { path } of [...walk(this.mirror)]) if (path.endsWith('.lock')) rmSync(path);
    await this.#git(
      signal,
      this.mirror,
      'fetch',
      '--quiet',
      '--force',
      '--tags',
      'origin',
      `+${branch ? `refs/heads/${branch}` : 'HEAD'}:${FETCHED}`,
      ...(withOtherBranches ? ['+refs/heads/*:refs/remotes/*'] : []),
    );
    return git(this.mirror, 'rev-parse', FETCHED) ?? '';
  }

  /** Deletes the last checkout with its build, and makes a new one. */
  async checkOut(commit: string, signal: AbortSignal): Promise<void> {
    const { checkout, buildFolder } = this.#config;
    this.clear();
    checkOut(this.mirror, commit, checkout);
    mkdirSync(join(checkout, '.git/info'), { recursive: true });
    appendFileSync(join(checkout, '.git/info/exclude'), `\n/${relative(checkout, buildFolder)}/\n`);
    git(checkout, 'config', '--unset', 'remote.origin.url');
    if (existsSync(join(checkout, '.gitmodules')))
      await this.#git(signal, checkout, 'submodule', 'update', '--quiet', '--init', '--recursive');
  }

  clear(): void {
    const { checkout, workspace } = this.#config;
    for (const folder of [checkout, join(workspace, 'scratch')].filter(existsSync)) {
      // Some tools leave folders read-only.
      for (const { path, stats } of walk(folder))
        if (stats.isDirectory() && ~stats.mode & 0o700) chmodSync(path, 0o700);
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** The address may hold a token, and so goes by a variable and into no file or command line. */
  async #git(signal: AbortSignal, cwd: string, ...args: string[]): Promise<void> {
    const { workspace, repository, env } = this.#config;
    const settings = { 'remote.origin.url': expandVariables(repository, env), 'gc.autoDetach': 'false' };
    const first = Number(env.GIT_CONFIG_COUNT ?? 0);
    const given = Object.entries(settings).flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]);
    const gitEnv = {
      ...env,
      ...Object.fromEntries(given),
      GIT_CONFIG_COUNT: String(first + given.length / 2),
      GIT_TERMINAL_PROMPT: '0',
    };
    const folder = join(workspace, 'git');
    const { spawn, log } = spawnerAt({ folder, cwd, env: gitEnv, signal });
    try {
      await spawn(['git', ...args]);
    } catch (error) {
      const said = existsSync(log)
        ? logTail(log)
            .split('\n')
            .find((line) => line.startsWith('fatal:'))
        : undefined;
      throw new StageError('exit', `git ${args[0]} from ${repository} failed: ${said ?? toFailure(error).message}`);
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
}
