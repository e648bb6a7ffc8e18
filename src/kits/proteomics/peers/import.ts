import { constants, copyFileSync, mkdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError, StageError } from '../../../core/errors.js';
import { expandVariables } from '../../../core/variables.js';
import { match } from '../../../io/glob.js';
import { openPsms } from '../formats/psms.js';
import { recogniseQuant } from '../formats/quant-layout.js';
import type { ImportParameters } from './declarations.js';
import { asFormatError } from './engine.js';

const OPENERS = { psms: openPsms, quant: (path: string) => recogniseQuant(path, { level: 'peptidoform' }) };

/** Copied, so that the run folder holds what was scored. */
async function importRole(
  role: keyof typeof OPENERS,
  patterns: readonly string[],
  { origins, env, folder }: Context,
): Promise<Paths> {
  const [origin, copies] = [origins[role] ?? '.', new Map<string, string>()];
  mkdirSync(join(folder, role));
  for (const pattern of patterns.map((each) => expandVariables(each, env))) {
    const paths = await match(pattern, origin);
    if (paths.length === 0) throw new StageError('requirement', `${role}: there is no ${resolve(origin, pattern)}`);
    for (const path of paths) {
      await OPENERS[role](path).catch(asFormatError);
      const copy = join(folder, role, basename(path));
      if (copies.has(basename(path)))
        throw new InputError(`${role}: two files are called "${basename(path)}"; rename one`);
      copyFileSync(path, copy, constants.COPYFILE_FICLONE);
      copies.set(basename(path), copy);
    }
  }
  return copies.size === 1 ? [...copies.values()][0] : Object.fromEntries(copies);
}

export async function run({ psms, quant }: ImportParameters, context: Context): Promise<Products> {
  return {
    outputs: {
      ...(psms?.length ? { psms: await importRole('psms', psms, context) } : {}),
      ...(quant && { quant: await importRole('quant', [quant], context) }),
    },
  };
}
