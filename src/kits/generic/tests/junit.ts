import { listPaths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { readJunit } from '../../../io/junit.js';
import { judgeTests } from './verdict.js';

export async function run(_: unknown, { inputs }: Context): Promise<Products> {
  const paths = listPaths(inputs.junit);
  return judgeTests(paths.flatMap(readJunit), paths[0]);
}
