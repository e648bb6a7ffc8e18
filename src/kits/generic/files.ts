import { resolve } from 'node:path';
import type { Paths } from '../../core/artifact.js';
import type { Context, Products } from '../../core/component.js';
import { StageError } from '../../core/errors.js';
import { expandVariables } from '../../core/variables.js';
import type { FilesParameters } from './components.js';
import { locateRoles } from './locate.js';

export async function run(parameters: FilesParameters, { origins, env }: Context): Promise<Products> {
  const find = (key: keyof FilesParameters): Promise<Record<string, Paths>> => {
    const entries = Object.entries(parameters[key]).map(([role, patterns]) => [
      role,
      patterns.map((path) => expandVariables(path, env)),
    ]);
    const missing = (role: string, path: string): Error =>
      new StageError('requirement', `${key}.${role}: there is no ${resolve(origins[key], path)}`);
    return locateRoles(Object.fromEntries(entries), origins[key], missing);
  };
  return { outputs: await find('inputs'), truth: await find('truth') };
}
