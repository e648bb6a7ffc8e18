import { arch, availableParallelism, hostname, platform, release, totalmem } from 'node:os';
import type { Plan, Trial } from '../catalogue/plan.js';
import { describeRevision } from '../git/revision.js';
import { packageVersion } from '../io/files.js';
import { hashText } from '../io/hash.js';
import { type ExperimentResult, FORMAT_VERSION } from '../records/results.js';

function describeTrial({ id: _, stages, ...settings }: Trial): object {
  return {
    ...settings,
    stages: stages.map(({ component, contract: _contract, ...stage }) => ({ ...stage, component: component.name })),
  };
}

/** The content of `run.json`, as far as it is known at the start. `${NAME}` stays unexpanded, so no secret is stored. */
export function describeRun(plan: Plan, startedAt: string, options: object): object {
  return {
    formatVersion: FORMAT_VERSION,
    startedAt,
    ...describeRevision(plan.folder),
    host: {
      name: hostname(),
      platform: platform(),
      release: release(),
      arch: arch(),
      cores: availableParallelism(),
      memoryBytes: totalmem(),
    },
    tools: { truthgate: packageVersion(), node: process.versions.node },
    options,
    sources: plan.sources.map(({ path, text }) => ({ path, sha256: hashText(text), text })),
    experiments: Object.fromEntries(plan.trials.map((trial) => [trial.id, describeTrial(trial)])),
  };
}

/** The versions and source hashes of the outside programs, by `ID/STAGE`. */
export function describePrograms(results: ReadonlyMap<string, ExperimentResult>): Record<string, object> {
  const entries = [...results].flatMap(([id, { stages }]) =>
    stages.flatMap(({ name, identity }) => (identity ? [[`${id}/${name}`, identity]] : [])),
  );
  return Object.fromEntries(entries);
}
