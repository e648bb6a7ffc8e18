import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Trial } from '../catalogue/plan.js';
import { InputError } from '../core/errors.js';
import type { Environment } from '../core/variables.js';
import { checkOut, copyChanges, resolveCommit } from '../git/worktree.js';
import { trialEnvironment } from '../run/environment.js';
import type { Side } from './compare.js';
import { type Bench, runOrExplain } from './launch.js';
import type { Role } from './pairs.js';

/** A side with what builds its work tree. Its own `prepare` comes after that. */
export interface Buildable extends Side {
  build?: readonly string[];
  buildEnv?(): Environment;
}

/** `trial` must be planned for the work tree, or `{checkout}` would send the build into the user's own. */
export function buildOf(trial: Trial, base: Environment): Pick<Buildable, 'build' | 'buildEnv'> {
  return { build: trial.bench?.build, buildEnv: () => trialEnvironment(base, trial) };
}

/** Work trees for the sides of one comparison, which `remove` deletes. */
export class Revisions {
  readonly #checkout: string;
  readonly #bench: Bench;
  readonly #runFolder: string;
  #scratch: string | undefined;

  constructor(checkout: string, runFolder: string, bench: Bench) {
    this.#checkout = checkout;
    this.#runFolder = runFolder;
    this.#bench = bench;
  }

  /** A side in its own work tree and build, at a ref or, without one, as the checkout now stands. */
  side(role: Role, ref: string | undefined, sideIn: (tree: string) => Buildable): Side {
    const commit = resolveCommit(this.#checkout, ref ?? 'HEAD');
    this.#scratch ??= mkdtempSync(join(tmpdir(), 'truthgate-'));
    const tree = join(this.#scratch, role);
    const { label, sample, build, buildEnv, prepare: afterBuild } = sideIn(tree);
    const { folder, env, signal } = this.#bench;
    const prepare = async (): Promise<void> => {
      checkOut(this.#checkout, commit, tree);
      if (!ref) copyChanges(this.#checkout, tree, this.#runFolder);
      if (build)
        await runOrExplain({
          argv: build,
          cwd: tree,
          env: buildEnv?.() ?? env,
          log: join(folder, `${role}.build.log`),
          signal,
        });
      await afterBuild?.();
    };
    return {
      label: `${label.replaceAll(tree, '{checkout}')} at ${ref ?? 'the working tree'}`,
      commit,
      prepare,
      sample,
    };
  }

  remove(): void {
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
  }
}

/** Otherwise both sides would run whatever is installed, and identical code would always pass. */
export function requireCheckoutUse({ id, env, stages }: Trial, tree: string): void {
  const workflow = stages.filter(({ kind }) => kind === 'workflow').map((stage) => [stage.parameters, stage.env]);
  if (JSON.stringify([env, workflow]).includes(JSON.stringify(tree).slice(1, -1))) return;
  throw new InputError(
    `the workflow of ${id} never uses {checkout}, so both revisions would run the same code; use it in "run" or "env"`,
  );
}
