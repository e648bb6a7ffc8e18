import type { Revision } from '../git/revision.js';
import type { Owner } from '../io/liveness.js';

/** When, where and on which source something ran. */
export interface Setting extends Revision {
  formatVersion: number;
  startedAt: string;
  host: Record<string, string | number | undefined>;
  tools: Record<string, string>;
}

/** The plan of one trial, of which readers rely on this much. */
export interface TrialRecord {
  experiment: string;
  description?: string;
  labels: string[];
  when: Record<string, string>;
  sweep?: { id: string; size?: number; threads: number }[];
  unit?: string;
  seed: number;
  stages: { name: string; component: string; parameters: object; env: object }[];
  [setting: string]: unknown;
}

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
  /** The trials of all shards, in order. */
  ids: string[];
}

/** `run.json`. */
export interface RunRecord extends Setting {
  checkout: string;
  options: { jobs: number; noSkips: boolean; seed?: number };
  shard?: Shard;
  /** Where the parts of a merged run ran. */
  shards?: { index: number; host: Setting['host'] }[];
  sources: { path: string; sha256: string; text: string }[];
  /** The hash of the code behind each component of a plug-in. */
  plugins: Record<string, string>;
  experiments: Record<string, TrialRecord>;
  runningAs?: Owner;
  programs?: Record<string, object>;
}

/** What must be the same for results to belong to one run. No path counts, since shards may run in different places. */
function identity({
  formatVersion,
  commit,
  sourceSha256,
  tools,
  sources,
  plugins,
  options,
}: RunRecord): Record<string, unknown> {
  return {
    format: formatVersion,
    commit,
    catalogue: sources.map(({ sha256 }) => sha256),
    'code of a plug-in': plugins,
    source: sourceSha256,
    'truthgate version': [tools.truthgate, tools.build],
    seed: options.seed,
  };
}

/** The first part of their identity in which two runs differ. `more` adds parts. */
export function firstDifference(
  a: RunRecord,
  b: RunRecord,
  more: (record: RunRecord) => Record<string, unknown>,
): string | undefined {
  const [first, second] = [a, b].map((record) => ({ ...identity(record), ...more(record) }));
  return Object.keys(first).find((part) => JSON.stringify(first[part]) !== JSON.stringify(second[part]));
}

/** The record with every path under the checkout `from` moved to `to`. */
export function relocate(trial: TrialRecord, from: string, to: string): TrialRecord {
  const [before, after] = [from, to].map((path) => JSON.stringify(path).slice(1, -1));
  return JSON.parse(JSON.stringify(trial).replaceAll(before, () => after));
}
