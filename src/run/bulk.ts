import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Trial } from '../catalogue/plan.js';

/** The returned function is told of each trial that ends. It deletes the outputs that no other is waiting for. */
export function bulkDropper(runFolder: string, trials: readonly Trial[]): (ended: Trial) => void {
  const holders = new Map(trials.map((trial) => [trial.id, { trial, users: 1 }]));
  const held = ({ needs }: Trial): { trial: Trial; users: number }[] =>
    needs
      .flatMap((id) => [id, ...(holders.get(id)?.trial.repeats ?? []).map((repeat) => repeat.id)])
      .flatMap((id) => holders.get(id) ?? []);
  for (const holder of trials.flatMap(held)) holder.users++;
  return (ended) => {
    for (const holder of [...held(ended), holders.get(ended.id) ?? []].flat()) {
      if (--holder.users > 0) continue;
      for (const { name, sharedFolder } of holder.trial.stages)
        rmSync(join(runFolder, holder.trial.id, sharedFolder ?? join(name, 'out')), { recursive: true, force: true });
    }
  };
}
