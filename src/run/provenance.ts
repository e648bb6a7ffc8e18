import { arch, availableParallelism, cpus, hostname, platform, release, totalmem } from 'node:os';
import type { Plan, Trial } from '../catalogue/plan.js';
import { describeRevision, type Revision } from '../git/revision.js';
import { packageVersion } from '../io/files.js';
import { hashText } from '../io/hash.js';
import { type ExperimentResult, FORMAT_VERSION } from '../records/results.js';

/** When, where and on which source something ran. */
export interface Setting extends Revision {
  formatVersion: number;
  startedAt: string;
  host: Record<string, string | number | undefined>;
  tools: Record<string, string>;
}

export interface RunRecord extends Setting {
  options: object;
  sources: { path: string; sha256: string; text: string }[];
  experiments: Record<string, object>;
}

export function describeSetting(checkout: string): Setting {
  return {
    formatVersion: FORMAT_VERSION,
    startedAt: new Date().toISOString(),
    ...describeRevision(checkout),
    host: {
      name: hostname(),
      platform: platform(),
      release: release(),
      arch: arch(),
      cpu: cpus()[0]?.model,
      cores: availableParallelism(),
      memoryBytes: totalmem(),
    },
    tools: { truthgate: packageVersion(), node: process.versions.node },
  };
}

function describeTrial({ id: _, stages, reference, ...settings }: Trial): object {
  const describe = ({ component, contract: _contract, ...stage }: Trial['stages'][number]): object => ({
    ...stage,
    component: component.name,
  });
  return { ...settings, stages: stages.map(describe), reference: reference?.map(describe) };
}

/** The content of `run.json`, as far as it is known at the start. `${NAME}` stays unexpanded, so no secret is stored. */
export function describeRun(plan: Plan, options: object): RunRecord {
  return {
    ...describeSetting(plan.folder),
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
