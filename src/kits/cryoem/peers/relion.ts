// What RELION's steps share. Each gets a project folder of its own, with its inputs linked in under plain names.
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Context } from '../../../core/component.js';
import { StageError } from '../../../core/errors.js';
import { launchCommand } from '../../../execute/programs.js';
import { isGzip } from '../../../io/chunks.js';
import type { CommonParameters } from './declarations.js';

export async function identify(
  program: string,
  { launcher }: CommonParameters,
  context: Context,
): Promise<Record<string, string>> {
  const said = await context.spawn([...launchCommand(program, launcher, context), '--version'], { capture: true });
  return { version: /RELION version:? *(\S+)/i.exec(said)?.[1] ?? 'unstated' };
}

/** Gives `name`, which is the link's place in the project. */
export function linkIn(path: string, name: string, { folder }: Context): string {
  if (isGzip(path)) throw new StageError('format', `${path}: RELION cannot read a gzipped file; unpack it`);
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  symlinkSync(resolve(path), join(folder, name));
  return name;
}

/** `true` is a flag without a value, and `false` leaves it out. */
export type Flags = Record<string, string | number | boolean>;

export async function runRelion(
  program: string,
  flags: Flags,
  { options, launcher }: CommonParameters,
  context: Context,
): Promise<void> {
  const ours = Object.entries(flags).flatMap(([name, value]) =>
    value === false || options.includes(`--${name}`) ? [] : [`--${name}`, ...(value === true ? [] : [String(value)])],
  );
  await context.spawn([...launchCommand(program, launcher, context), ...ours, ...options]);
}

export function threadsOf({ env }: Context): number {
  return Number(env.TRUTHGATE_THREADS ?? 1);
}

export function requireOutput(name: string, { folder }: Context): string {
  const path = join(folder, name);
  if (!existsSync(path)) throw new StageError('output', `RELION exited with 0 but did not write ${name}`);
  return path;
}
