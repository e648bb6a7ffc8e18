import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../core/errors.js';
import { suggest } from '../core/suggest.js';
import { onUserPath, shortPath } from '../io/files.js';
import { Archive } from '../nightly/archive.js';
import { readConfig } from '../nightly/config.js';
import { PRUNED_FILE } from '../nightly/retention.js';
import { analyse } from '../nightly/trends.js';
import { INDEX_FILE, viewHistory, viewNight } from '../nightly/views.js';
import { NIGHT_FILE } from '../records/night.js';
import { readNight, readRun } from '../records/read.js';
import type { View } from '../records/views.js';
import { REPORT_FILE, writeReport } from '../report/html.js';
import { viewRun } from '../report/run-view.js';
import { latestRunFolder } from '../run/run-folder.js';
import { DEFAULT_NIGHTLY, interruptSignal, printResult } from './terminal.js';

function viewOf(folder: string, first: readonly string[]): View {
  if (existsSync(join(folder, NIGHT_FILE))) return viewNight(folder, readNight(folder), first);
  const archive = new Archive(resolve(folder));
  if (existsSync(archive.historyFile) || archive.names().length > 0) {
    const { history } = archive.load();
    return viewHistory(archive, history, analyse(history));
  }
  const { folder: run, summary, record } = readRun(folder);
  return viewRun(run, summary, record, first);
}

export function report(
  given: string | undefined,
  { out, figures = [], json }: { out?: string; figures?: string[]; json?: boolean },
): void {
  const folder = given ?? latestRunFolder();
  if (!folder) throw new InputError('there is no run in truthgate-runs; name a run, a night or an archive');
  if (!out && ['.', '../..'].some((above) => existsSync(join(folder, above, PRUNED_FILE))))
    throw new InputError(
      `${folder} is pruned, so its report may hold the last copy of a figure; write another with --out`,
    );
  const view = viewOf(folder, figures);
  const runs = view.kind === 'night' ? Object.values(view.runs) : view.kind === 'run' ? [view] : [];
  const ids = runs.flatMap(({ experiments }) => experiments.map(({ id }) => id));
  const unknown = figures.find((id) => !ids.includes(id));
  if (unknown) throw new InputError(`${folder} has no experiment "${unknown}"${suggest(unknown, ids)}`);
  const path = resolve(out ?? join(folder, view.kind === 'history' ? INDEX_FILE : REPORT_FILE));
  if (!/\.html?$/i.test(path)) throw new InputError(`${out}: give a name that ends in .html`);
  onUserPath(path, () => writeReport(path, view));
  printResult(json, { report: path }, () => `Wrote ${shortPath(path, process.cwd())}\n`);
}

export interface UiFlags {
  dir: string;
  runs: string;
  archive?: string;
  port: number;
  json?: boolean;
}

export async function ui({ dir, runs, archive: given, port, json }: UiFlags): Promise<void> {
  const archive = (): string => {
    if (!given && !existsSync(DEFAULT_NIGHTLY))
      throw new InputError(
        `History comes from nightly runs. There is no ${DEFAULT_NIGHTLY} here; name an archive with --archive.`,
      );
    return resolve(given ?? readConfig(DEFAULT_NIGHTLY).archive);
  };
  const signal = interruptSignal();
  const { url, close } = await (await import('../web/server.js')).serveSite({ dir, runs, archive, port });
  printResult(json, { url }, () => `Open ${url}\nCtrl-C stops it, and any run that it has started.\n`);
  if (!signal.aborted) await once(signal, 'abort');
  await close();
}
