import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Trial } from '../catalogue/plan.js';
import { StageError } from '../core/errors.js';
import { type Environment, expandVariables, unsetVariable } from '../core/variables.js';
import { findProgram } from '../execute/programs.js';
import { knownEnvironment } from './environment.js';

/**
 * Gives the reason to skip when something is not configured: a variable is unset, or a program is not on PATH.
 * Throws when a path is configured but nothing is there, because a skip would hide that fault.
 */
export function reasonToSkip(
  { requirements, env: declared }: Pick<Trial, 'requirements' | 'env'>,
  base: Environment,
): string | undefined {
  let reason: string | undefined;
  for (const { kind, name, here, env: own } of requirements) {
    const env = knownEnvironment(base, [declared, own]);
    const unset = unsetVariable(kind === 'variable' ? `\${${name}}` : name, env);
    if (unset) reason ??= `the variable ${unset} is not set`;
    if (unset || kind === 'variable') continue;
    const configured = expandVariables(name, env);
    const isPath = kind === 'file' || /[\\/]/.test(configured);
    const target = isPath ? resolve(here, configured) : configured;
    if (kind === 'file' ? existsSync(target) : findProgram(target, env)) continue;
    if (isPath || configured !== name) {
      throw new StageError(
        'requirement',
        `the required ${kind} ${target} is missing; put it there, or correct "${name}"`,
      );
    }
    reason ??= `the program ${name} is not on PATH`;
  }
  return reason;
}
