// Runs a dataset or a reference through the stage cache.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fromFailure, isUsersFault, type StageError, toFailure } from '../core/errors.js';
import { CODE } from '../git/revision.js';
import { logTail } from '../io/log.js';
import { gatherFacts } from './cache-key.js';
import { fingerprint, fingerprintNamed } from './named-paths.js';
import type { Made, StageRun } from './stage.js';
import type { Outcome, StageCache } from './stage-cache.js';

export interface Caching {
  cache: StageCache;
  /** False to keep nothing new. */
  stores: boolean;
}

/** From 124 up, shells and launchers report a timeout, a program that could not start, or a signal. */
const FIRST_LAUNCHER_CODE = 124;
/** How programs say that the machine, a missing tool or a killed child was at fault, and not their input. */
const MISHAP = new RegExp(
  [
    'No space left|quota exceeded|MemoryError|allocate memory|out of memory',
    'ModuleNotFoundError|ImportError|No such file|not found$|Permission denied|OSError|ENOENT|licen[cs]e',
    'KeyboardInterrupt|Killed|\\bsignal\\s+\\d|\\bSIG(KILL|TERM|SEGV|ABRT|BUS|INT)\\b|CalledProcessError|Timeout|timed out|Connection',
  ].join('|'),
  'im',
);

/** Whether a program turned its input down, and so would again. */
export function isRefusal(error: unknown, log: string): boolean {
  const { errorClass, exitCode = 1 } = error as StageError;
  const said = existsSync(log) ? logTail(log) : '';
  return (isUsersFault(errorClass) || (errorClass === 'exit' && exitCode < FIRST_LAUNCHER_CODE)) && !MISHAP.test(said);
}

export interface Earlier {
  /** Whether the earlier stages' outputs are still what their hashes say. */
  inputsHold(): boolean;
  neighbours: ReadonlyMap<string, string>;
}

export async function runCached(
  run: StageRun,
  { cache, stores }: Caching,
  { inputsHold, neighbours }: Earlier,
): Promise<Made> {
  const { stage, site, folder, log } = run;
  const { trial, signal } = site;
  const obstacle = stage.uncached ?? (inputsHold() ? undefined : 'an earlier step wrote to its input');
  if (obstacle !== undefined) {
    if (obstacle) run.cache = { hit: false, reason: obstacle };
    return run.make();
  }
  const inputs = Object.fromEntries(Object.entries(stage.wires).map(([name, [wire]]) => [name, site.artifact(wire)]));
  const identity = [run.identity, run.downloads?.map(({ sha256 }) => sha256)];
  const place = {
    folder,
    name: `${trial.id}/${stage.name}`,
    facts: gatherFacts({ trial, stage, env: run.env, identity, inputs, neighbours }),
    signal,
  };

  const startMs = performance.now();
  const restored = await cache.restore(place);
  if (typeof restored !== 'string') {
    run.servedFromCache((performance.now() - startMs) / 1000);
    if ('artifacts' in restored) return restored;
    throw fromFailure({
      ...restored.refusal,
      message: `${restored.refusal.message} (from the cache; --no-cache asks again)`,
    });
  }
  run.cache = { hit: false, reason: restored };
  if (!stores) return run.make();

  const before = await fingerprintNamed(stage, run.env, site.folder, signal);
  const keep = async (outcome: Outcome): Promise<void> => {
    const named = { ...before };
    const edited: string[] = [];
    for (const [path, print] of Object.entries(before)) {
      if ((await fingerprint(path, signal)) === print) continue;
      // What changed while the stage ran is its own log or output, unless it is code.
      delete named[path];
      if (print && CODE.test(path)) edited.push(path);
    }
    await run.setUp(join(site.folder, 'setup.log'));
    let refused = inputsHold() ? undefined : 'it wrote to its input';
    if (edited.length > 0 || JSON.stringify(run.identity) !== JSON.stringify(identity[0]))
      refused = 'its source changed during the run';
    refused ??= await cache.store(
      place,
      outcome,
      { component: stage.component.name, named },
      stage.kind !== 'reference',
    );
    if (refused) run.cache = { hit: false, reason: `it cannot be cached: ${refused}` };
  };
  const made = await run.make().catch(async (error) => {
    if (stage.kind === 'reference' && !signal.aborted && isRefusal(error, log))
      await keep({ refusal: { ...toFailure(error), stack: undefined } });
    throw error;
  });
  await keep(made);
  return made;
}
