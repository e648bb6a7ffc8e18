import type { Trial } from '../catalogue/plan.js';

export type Demand = Pick<Trial, 'id' | 'threads' | 'exclusive' | 'needs'>;

export interface Capacity {
  jobs: number;
  cores: number;
}

/**
 * Starts trials in order, as jobs and cores allow, and resolves when all that started have ended.
 * One that waits for cores holds back those behind it, so a large trial is never starved.
 * One that waits for its needs does not. Each trial must come after those it needs.
 */
export async function schedule<Item extends Demand>(
  trials: readonly Item[],
  { jobs, cores }: Capacity,
  signal: AbortSignal,
  run: (trial: Item) => Promise<void>,
): Promise<void> {
  const waiting = new Set(trials);
  const running = new Set<Promise<void>>();
  const done = new Set<string>();
  const errors: unknown[] = [];
  let freeCores = cores;

  const admit = (): void => {
    for (const trial of waiting) {
      if (running.size >= jobs || signal.aborted || errors.length > 0) return;
      if (!trial.needs.every((id) => done.has(id))) continue;
      const claimed = trial.exclusive ? cores : Math.min(trial.threads ?? 1, cores);
      if (claimed > freeCores) return;
      freeCores -= claimed;
      waiting.delete(trial);
      const ending = run(trial)
        .catch((error) => void errors.push(error))
        .then(() => {
          freeCores += claimed;
          done.add(trial.id);
          running.delete(ending);
        });
      running.add(ending);
    }
  };
  for (admit(); running.size > 0; admit()) await Promise.race(running);
  if (errors.length > 0) throw errors[0];
}
