import { existsSync } from 'node:fs';
import type { Kit } from '../core/registry.js';
import { count, formatBytes } from '../core/words.js';
import { packageVersion } from '../io/files.js';
import { formatColumns } from '../report/columns.js';
import { diagnose } from '../run/doctor.js';
import { setUpStages } from '../run/readiness.js';
import { type NetworkOptions, runEnvironment } from '../run/run.js';
import { describeCache } from './cache-commands.js';
import { type CatalogueFlags, plan } from './catalogue-commands.js';
import { showingProgress } from './run-command.js';
import { DEFAULT_CATALOGUE, EXIT, interruptSignal, printResult } from './terminal.js';

const MOST_USERS_SHOWN = 3;

export async function setup(
  kits: readonly Kit[],
  ids: string[],
  flags: CatalogueFlags & NetworkOptions,
): Promise<number> {
  const chosen = await plan(kits, ids, flags);
  const stages = await showingProgress(async ({ signal, onProgress }) => {
    const ready = [];
    const onStage = (_: string, stage: string, detail?: string): void => onProgress({ id: 'setup', stage, detail });
    for await (const { trial, stage, ...state } of setUpStages(chosen, { env: runEnvironment(flags), signal, onStage }))
      ready.push({ name: `${trial.id}/${stage.name}`, ...state });
    return ready;
  });
  const problems = stages.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []));
  const downloads = new Map(
    stages
      .flatMap((stage) => stage.downloads ?? [])
      .map(({ url, bytes, sha256 }) => [url, [url, formatBytes(bytes), `sha256: ${sha256}`]]),
  );
  const status = problems.length > 0 ? 'failed' : 'passed';
  printResult(flags.json, { status, stages }, () => {
    const verdict = `${status.toUpperCase()}: ${count(downloads.size, 'download')} ready, ${count(problems.length, 'problem')}`;
    return formatColumns([...downloads.values()]) + [...problems, verdict, ''].join('\n');
  });
  return status === 'passed' ? EXIT.success : EXIT.failed;
}

export async function doctor(kits: readonly Kit[], ids: string[], flags: CatalogueFlags): Promise<number> {
  const hasCatalogue = flags.dir !== DEFAULT_CATALOGUE || existsSync(flags.dir) || ids.length > 0;
  const checks = await diagnose(
    hasCatalogue ? await plan(kits, ids, flags) : undefined,
    process.env,
    interruptSignal(),
  );
  const missing = checks.filter(({ state }) => state === 'missing').length;
  const versions = { truthgate: packageVersion(), node: process.versions.node };
  printResult(flags.json, { status: missing ? 'failed' : 'passed', ...versions, checks }, () => {
    const rows = checks.map(({ state, name, version, path, remedy, usedBy, kind }) => {
      const users = usedBy.length > MOST_USERS_SHOWN ? count(usedBy.length, 'experiment') : usedBy.join(', ');
      return [
        state,
        name,
        [remedy ?? [version, path].filter(Boolean).join(' at '), kind !== 'setup' && `(for ${users})`]
          .filter(Boolean)
          .join(' '),
      ];
    });
    const verdict = missing
      ? `FAILED: ${count(missing, 'thing')} that the catalogue needs ${missing === 1 ? 'is' : 'are'} missing`
      : `PASSED${checks.some(({ state }) => state === 'absent') ? ', but what is absent will skip experiments, measure less or be downloaded' : ': all is there'}`;
    return `truthgate ${versions.truthgate} on Node ${versions.node}\n${formatColumns(rows)}${describeCache()}\n${verdict}\n`;
  });
  return missing ? EXIT.failed : EXIT.success;
}
