import { join } from 'node:path';
import { listPaths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { type PoolParameters, SKIES, STRATA } from './agreement-declarations.js';
import { type Decision, readDecisions, scoreGate, writeDecisions } from './decisions.js';
import { Scores } from './scores.js';

function gather({ cells }: PoolParameters, { inputs: { decisions } }: Context): Decision[] {
  const paths =
    cells === undefined || typeof decisions === 'string'
      ? listPaths(decisions)
      : Object.entries(decisions).flatMap(([id, path]) => (id.split(/--|\//).includes(cells) ? path : []));
  if (paths.length === 0) throw new InputError(`no cell has the value "${cells}"`);
  return paths.flatMap(readDecisions);
}

export async function spoil(_control: string, parameters: PoolParameters, context: Context): Promise<string> {
  const halved = gather(parameters, context).map((decision) => (decision.y % 2 ? decision : { ...decision, ours: 0 }));
  return writeDecisions(join(context.folder, 'spoiled.csv'), halved);
}

export async function run(parameters: PoolParameters, context: Context): Promise<Products> {
  const scores = new Scores();
  scoreGate(scores, gather(parameters, context), [...STRATA, ...SKIES], parameters);
  return scores;
}
