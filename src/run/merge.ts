// Joins the shards of a run into one run folder.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { settings } from '../catalogue/settings.js';
import { InputError } from '../core/errors.js';
import { toJson, writeAtomically } from '../io/files.js';
import { stageFolder } from '../io/folders.js';
import { copyTree } from '../io/tree.js';
import { readRun, type StoredRun } from '../records/read.js';
import type { BaselineReport } from '../records/results.js';
import { firstDifference, relocate, type Shard } from '../records/run-record.js';
import { writeRunReport } from '../report/html.js';
import { describePrograms } from './provenance.js';
import type { Run } from './run.js';
import { writeSummaries } from './run-folder.js';
import { notRun, summarise } from './verdict.js';

type ShardRun = StoredRun & { shard: Shard };

function readShards(folders: readonly string[]): ShardRun[] {
  const runs = folders.map(readRun).map((run) => {
    if (!run.record.shard)
      throw new InputError(`${run.folder} is a whole run; only runs made with --shard can be merged`);
    return { ...run, shard: run.record.shard };
  });
  const [first] = runs;
  for (const run of runs) {
    const changed = firstDifference(first.record, run.record, ({ shard }) => ({
      'number of shards': shard?.count,
      'selection of experiments': shard?.ids,
    }));
    if (changed)
      throw new InputError(
        `${first.folder} and ${run.folder} differ in the ${changed}, so they are not shards of one run`,
      );
    const twin = runs.find(({ shard }) => shard.index === run.shard.index);
    if (twin !== run)
      throw new InputError(`${twin?.folder} and ${run.folder} are both shard ${run.shard.index}; give each once`);
  }
  return runs.sort((a, b) => a.shard.index - b.shard.index);
}

function ownersOf(runs: readonly ShardRun[]): Map<string, ShardRun> {
  const owners = new Map<string, ShardRun>();
  for (const run of runs) {
    for (const id of Object.keys(run.summary.experiments)) {
      if (!settings.id.safeParse(id).success) throw new InputError(`${run.folder} is damaged: "${id}" is no id`);
      if (owners.has(id))
        throw new InputError(
          `${owners.get(id)?.folder} and ${run.folder} both ran ${id}; give every shard the same --durations`,
        );
      owners.set(id, run);
    }
  }
  return owners;
}

function joinBaselines(runs: readonly ShardRun[]): BaselineReport | undefined {
  const reports = runs.flatMap(({ summary }) => summary.baseline ?? []);
  if (reports.length === 0) return undefined;
  const all = (part: 'regressions' | 'explanations' | 'changes'): BaselineReport['changes'] => [
    ...new Map(
      reports.flatMap((report) => report[part]).map((difference) => [JSON.stringify(difference), difference]),
    ).values(),
  ];
  const unchecked = runs
    .filter(({ summary }) => !summary.baseline)
    .map(({ shard }) => ({ message: `shard ${shard.index} was not compared with it` }));
  return {
    folder: reports[0].folder,
    comparedMetrics: reports.reduce((sum, report) => sum + report.comparedMetrics, 0),
    regressions: [...all('regressions'), ...unchecked],
    explanations: all('explanations'),
    changes: all('changes'),
  };
}

/** The shards are left as they are. What a missing or unfinished one should have run is an error in the result. */
export async function mergeShards(folders: readonly string[], out: string): Promise<Run> {
  const runs = readShards(folders);
  const owners = ownersOf(runs);
  const [{ record, shard }] = runs;
  const indexes = Array.from({ length: shard.count }, (_, place) => place + 1);
  const missing = indexes.filter((index) => !runs.some((run) => run.shard.index === index));
  const unfinished = runs.filter(({ summary }) => summary.interrupted).map((run) => run.shard.index);
  const fault = [
    ...missing.map((index) => `shard ${index}/${shard.count} is missing`),
    ...unfinished.map((index) => `shard ${index}/${shard.count} was interrupted`),
  ].join(', ');

  const experiments = Object.fromEntries(
    shard.ids.map((id) => [id, owners.get(id)?.summary.experiments[id] ?? notRun(0, 'no shard ran it')]),
  );
  const startedAt = runs.map(({ summary }) => summary.startedAt).sort()[0];
  const summary = {
    ...summarise(experiments, {
      interrupted: false,
      noSkips: runs.some((run) => run.record.options.noSkips),
      warnings: [
        ...new Set([...new Set(owners.values())].flatMap((run) => run.summary.warnings)),
        ...(record.sourceSha256 ? [] : ['outside git, a change to the source between shards goes unnoticed']),
      ],
      startedAt,
      wallSeconds: Math.max(...runs.map((run) => run.summary.wallSeconds)),
      baseline: joinBaselines(runs),
    }),
    ...(fault && { status: 'error' as const, reason: fault }),
  };
  await stageFolder(resolve(out), async (staging) => {
    // CI may have kept only the summaries.
    for (const [id, { folder }] of owners)
      if (existsSync(join(folder, id))) await copyTree(join(folder, id), join(staging, id));
    const merged = {
      ...record,
      startedAt,
      shard: undefined,
      runningAs: undefined,
      shards: runs.map((run) => ({ index: run.shard.index, host: run.record.host })),
      experiments: Object.fromEntries(
        [...owners].map(([id, run]) => [
          id,
          relocate(run.record.experiments[id], run.record.checkout, record.checkout),
        ]),
      ),
      programs: describePrograms(experiments),
    };
    writeAtomically(join(staging, 'run.json'), toJson(merged));
    writeSummaries(staging, summary);
    writeRunReport(staging, summary, merged);
  });
  return { folder: resolve(out), summary };
}
