import { statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { listPaths, type Paths } from '../../core/artifact.js';
import type { Context, Products } from '../../core/component.js';
import { InputError } from '../../core/errors.js';
import { locate } from './locate.js';
import { type RemoteFile, toDownload, type UrlParameters } from './url-parameters.js';

export async function run(parameters: UrlParameters, context: Context): Promise<Products> {
  const fetch = async (file: RemoteFile, folder: string): Promise<string[]> => {
    const { name, pick, max_size: mostBytes, extract = pick !== undefined } = file;
    const path = await context.download(toDownload(file, parameters), { folder, name, extract, mostBytes });
    if (!pick) return [path];
    if (!statSync(path).isDirectory())
      throw new InputError(`${basename(path)} is one file, so there is nothing to "pick"`);
    return listPaths(await locate(pick, path, (pattern) => new InputError(`nothing in ${path} matches "${pattern}"`)));
  };
  const fetchRoles = async (side: 'inputs' | 'truth'): Promise<Record<string, Paths>> => {
    const byRole: Record<string, Paths> = {};
    for (const [role, files] of Object.entries(parameters[side])) {
      const folder = join(context.folder, side, role);
      const paths: string[] = [];
      for (const file of files) paths.push(...(await fetch(file, folder)));
      byRole[role] =
        paths.length === 1 ? paths[0] : Object.fromEntries(paths.map((path) => [relative(folder, path), path]));
    }
    return byRole;
  };
  return { outputs: await fetchRoles('inputs'), truth: await fetchRoles('truth') };
}
