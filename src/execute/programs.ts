import { delimiter } from 'node:path';
import which from 'which';
import type { Environment } from '../core/variables.js';

/** The executable that a name or an absolute path stands for, as a shell with this environment would find it. */
export function findProgram(name: string, env: Environment): string | undefined {
  return which.sync(name, { path: env.PATH ?? env.Path ?? delimiter, nothrow: true }) ?? undefined;
}

/** A line that a POSIX shell reads back as exactly these arguments. */
export function quoteCommand(argv: readonly string[]): string {
  return argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
