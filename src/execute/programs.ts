import { delimiter, resolve } from 'node:path';
import which from 'which';
import type { Context } from '../core/component.js';
import { type Environment, expandVariables } from '../core/variables.js';

/** The executable that a name or an absolute path stands for, as a shell with this environment would find it. */
export function findProgram(name: string, env: Environment): string | undefined {
  return which.sync(name, { path: env.PATH ?? env.Path ?? delimiter, nothrow: true }) ?? undefined;
}

/** A relative path starts at the declaring file. Behind a launcher, the executable may be inside a container. */
export function launchCommand(
  executable: string,
  launcher: readonly string[],
  { origins, env }: Pick<Context, 'origins' | 'env'>,
): string[] {
  const [first, ...rest] = [...launcher, executable].map((word) => expandVariables(word, env));
  const origin = origins[launcher.length > 0 ? 'launcher' : 'executable'] ?? '.';
  return [/[\\/]/.test(first) ? resolve(origin, first) : first, ...rest];
}

/** A line that a POSIX shell reads back as exactly these arguments. */
export function quoteCommand(argv: readonly string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
