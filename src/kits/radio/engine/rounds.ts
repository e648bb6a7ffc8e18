import { type Executor, type Task, tasksOf } from '../../../core/task.js';
import { type Mesh, pasteMesh } from '../../../numerics/mesh.js';
import type * as tasks from '../tasks.js';
import type { TileSize } from './survey.js';

export const task = tasksOf<typeof tasks>('radio');

/** What running a round of tasks takes. */
export interface Rounds {
  executor: Executor;
  tileSize: TileSize;
}

/** Runs tasks that each give their part of some meshes, and puts the parts together. */
export async function gatherMeshes<Name extends string>(
  executor: Executor,
  round: Task<Record<Name, Mesh>>[],
  names: readonly Name[],
  create: () => Mesh,
): Promise<Record<Name, Mesh>> {
  const whole = Object.fromEntries(names.map((name) => [name, create()])) as Record<Name, Mesh>;
  for await (const part of executor.map(round)) for (const name of names) pasteMesh(whole[name], part[name]);
  return whole;
}
