import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { StageError } from '../../../core/errors.js';
import { indexMzml } from '../formats/mzml-index.js';
import { bareRunName } from '../formats/runs.js';
import { spectraFiles } from '../formats/spectra.js';
import { asFormatError } from './engine.js';

export async function run(_: unknown, { inputs, folder }: Context): Promise<Products> {
  const spectra: Record<string, string> = {};
  for (const path of spectraFiles(inputs.spectra)) {
    const name = bareRunName(path);
    spectra[name] = join(folder, `${name}.mzML`);
    const count = await indexMzml(path, spectra[name]).catch(asFormatError);
    if (count === 0) throw new StageError('format', `${path}: it has no spectra`);
  }
  return { outputs: { spectra } };
}
