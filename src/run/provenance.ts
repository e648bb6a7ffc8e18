import { arch, availableParallelism, cpus, hostname, platform, release, totalmem } from 'node:os';
import type { Plan, Trial } from '../catalogue/plan.js';
import { describeRevision } from '../git/revision.js';
import { buildHash, packageVersion } from '../io/files.js';
import { hashText } from '../io/hash.js';
import { type ExperimentResult, FORMAT_VERSION } from '../records/results.js';
import type { RunRecord, Setting, Shard, TrialRecord } from '../records/run-record.js';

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
    tools: { truthgate: packageVersion(), build: buildHash(), node: process.versions.node },
  };
}

function describeTrial({ id: _, stages, reference, repeats, ...settings }: Trial): TrialRecord {
  const describe = ({
    component,
    contract: _contract,
    ...stage
  }: Trial['stages'][number]): TrialRecord['stages'][number] => ({
    ...stage,
    component: component.name,
  });
  return { ...settings, seeds: repeats?.length, stages: stages.map(describe), reference: reference?.map(describe) };
}

/** The content of `run.json`, as far as it is known at the start. `${NAME}` stays unexpanded, so no secret is stored. */
export function describeRun(plan: Plan, options: RunRecord['options'], shard?: Shard): RunRecord {
  return {
    ...describeSetting(plan.folder),
    checkout: plan.checkout,
    options,
    shard,
    plugins: Object.fromEntries(
      [...plan.registry].flatMap(([name, { plugin }]) => (plugin ? [[name, plugin.sha256]] : [])),
    ),
    sources: plan.sources.map(({ path, text }) => ({ path, sha256: hashText(text), text })),
    experiments: Object.fromEntries(plan.trials.map((trial) => [trial.id, describeTrial(trial)])),
  };
}

/** The versions and source hashes of the outside programs, by `ID/STAGE`. */
export function describePrograms(results: Record<string, ExperimentResult>): Record<string, object> {
  const entries = Object.entries(results).flatMap(([id, { stages }]) =>
    stages.flatMap(({ name, identity }) => (identity ? [[`${id}/${name}`, identity]] : [])),
  );
  return Object.fromEntries(entries);
}
