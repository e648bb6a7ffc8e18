// The component `radio/table`.
import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import type { TableParameters } from '../parameters.js';
import { readSourceList, writeSourceList } from './source-list.js';

export async function run(
  { role, truth: isTruth, ...layout }: TableParameters,
  { inputs, truth, folder }: Context,
): Promise<Products> {
  const path = join(folder, `${role}.fits`);
  writeSourceList(path, readSourceList(singlePath(isTruth ? truth : inputs, role), layout));
  return { [isTruth ? 'truth' : 'outputs']: { [role]: path } };
}
