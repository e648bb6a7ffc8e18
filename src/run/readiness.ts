// Sets components up without running them.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Plan, Stage, Trial } from '../catalogue/plan.js';
import type { Provenance } from '../core/download.js';
import { toFailure } from '../core/errors.js';
import type { Environment } from '../core/variables.js';
import { reasonToSkip } from './requirements.js';
import { type Grounds, Stages } from './stages.js';

export interface Readiness {
  trial: Trial;
  stage: Stage;
  identity?: Record<string, string>;
  downloads?: Provenance[];
  problem?: string;
}

export interface Preparation {
  env: Environment;
  signal: AbortSignal;
  /** For each stage. */
  timeoutMs?: number;
  onStage?: Grounds['onStage'];
}

export function wouldBeSkipped(trial: Trial, env: Environment): boolean {
  try {
    return reasonToSkip(trial, env) !== undefined;
  } catch {
    return false;
  }
}

/** Sets up each different stage of the experiments that would not be skipped. */
export async function* setUpStages(
  plan: Plan,
  { env, signal, timeoutMs, onStage = () => {} }: Preparation,
): AsyncGenerator<Readiness> {
  const runFolder = mkdtempSync(join(tmpdir(), 'truthgate-'));
  const seen = new Set<string>();
  try {
    for (const trial of plan.trials.filter((each) => !wouldBeSkipped(each, env))) {
      for (const stage of new Set([...trial.stages, ...(trial.reference ?? [])])) {
        const { component, contract, parameters } = stage;
        const key = JSON.stringify([component.name, parameters, trial.env, stage.env]);
        if (seen.has(key) || stage.absent || !(component.setup || contract.downloads?.length)) continue;
        seen.add(key);
        mkdirSync(join(runFolder, trial.id), { recursive: true });
        const stages = new Stages({ ...trial, stages: [stage] }, { runFolder, env, finished: new Map(), onStage });
        try {
          await stages.download(timeoutMs ? AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]) : signal);
          const [{ identity, downloads }] = await stages.setUp();
          yield { trial, stage, identity, downloads };
        } catch (error) {
          signal.throwIfAborted();
          yield { trial, stage, problem: toFailure(error).message };
        }
      }
    }
  } finally {
    rmSync(runFolder, { recursive: true, force: true });
  }
}
