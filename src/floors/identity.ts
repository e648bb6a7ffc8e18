// Differences of code, reference and configuration, which explain a change and are no failure.
import type { Difference, StageRecord } from '../records/results.js';
import { type RunRecord, relocate, type TrialRecord } from '../records/run-record.js';
import type { Side } from './baseline.js';

const SETTINGS = ['threads', 'memoryBytes', 'env'];
const LONGEST_SHOWN = 60;

function spell(value: unknown): string {
  const text =
    typeof value === 'string' ? value : value === undefined || value === null ? 'none' : JSON.stringify(value);
  return /^[\da-f]{40,}$/.test(text) ? text.slice(0, 10) : text.replace(/\s+/g, ' ');
}

/** Long texts are cut to the place where they part. */
function excerpts(before: string, after: string): string[] {
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared++;
  const start = Math.max(before.length, after.length) > LONGEST_SHOWN ? Math.max(0, shared - LONGEST_SHOWN / 2) : 0;
  return [before, after].map(
    (text) =>
      `${start > 0 ? '…' : ''}${text.slice(start, start + LONGEST_SHOWN)}${text.length > start + LONGEST_SHOWN ? '…' : ''}`,
  );
}

type Facts = Record<string, unknown>;

function differences(before: Facts, after: Facts): string[] {
  return Object.keys({ ...before, ...after })
    .filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]))
    .map((name) => {
      const [was, is] = excerpts(spell(before[name]), spell(after[name]));
      return was === is ? `${name} differs` : `${name} was ${was}, and is ${is}`;
    });
}

export function explainRun(before: RunRecord, after: RunRecord): Difference[] {
  const sameCommit = before.commit === after.commit;
  const sameVersion = before.tools.truthgate === after.tools.truthgate;
  const facts = ({ commit, sourceSha256, tools, host }: RunRecord): Facts => ({
    'code: the commit': commit,
    'code: the hash of uncommitted work': sameCommit && sourceSha256,
    'code: truthgate': sameVersion ? tools.build : tools.truthgate,
    'code: Node': tools.node,
    'machine: the processor': host.cpu,
    'machine: the platform': `${host.platform} ${host.arch}`,
  });
  return differences(facts(before), facts(after)).map((message) => ({ message }));
}

export function explainExperiment(id: string, before: Side, after: Side): string[] {
  const facts = ({ experiments, record }: Side): Facts => ({
    ...Object.fromEntries(experiments[id].stages.flatMap(stageFacts)),
    ...configuration(record.experiments[id], record.checkout),
  });
  return differences(facts(before), facts(after));
}

function stageFacts({ name, kind, identity = {}, artifacts }: StageRecord): [string, unknown][] {
  // The stages of all seeds share their identity.
  const stage = name.split('/').at(-1);
  const words: Record<string, string> = { sourceSha256: 'source', pluginSha256: 'plug-in' };
  const topic = kind === 'reference' ? 'reference' : 'code';
  return [
    ...Object.entries(identity).map(([fact, value]): [string, unknown] => [
      `${topic}: the ${words[fact] ?? fact} of ${stage}`,
      value,
    ]),
    ...(kind === 'reference' ? artifacts : []).map(({ role, sha256 }): [string, unknown] => [
      `reference: the output ${stage}.${role}`,
      sha256,
    ]),
  ];
}

/** The same catalogue in another checkout is the same configuration. */
function configuration(trial: TrialRecord | undefined, checkout: string): Facts {
  if (!trial) return {};
  const { stages, ...settings } = relocate(trial, checkout, '{checkout}');
  return Object.fromEntries([
    ...SETTINGS.map((name) => [`configuration: ${name}`, settings[name]]),
    ...stages.flatMap(({ name, component, parameters, env }) =>
      Object.entries({ use: component, ...parameters, env }).map(([key, value]) => [
        `configuration: ${name}.${key}`,
        value,
      ]),
    ),
  ]);
}
