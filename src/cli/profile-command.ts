import { join } from 'node:path';
import { runAndMeasure } from '../bench/measure.js';
import { chromeTrace, type HotFunction, hotFunctions } from '../bench/trace.js';
import { formatValue } from '../core/gate.js';
import type { Kit } from '../core/registry.js';
import { shortPath, writeAtomically } from '../io/files.js';
import { formatColumns } from '../report/columns.js';
import { formatFit, formatStages } from '../report/profile.js';
import { formatForTerminal } from '../report/terminal.js';
import { type CatalogueFlags, plan } from './catalogue-commands.js';
import { exitCodeOf, showingProgress } from './run-command.js';
import { printResult } from './terminal.js';

export interface ProfileFlags extends CatalogueFlags {
  out?: string;
  resume?: boolean;
  cpuProf?: boolean;
}

const HOT_FUNCTIONS_SHOWN = 12;

export async function profile(kits: readonly Kit[], id: string, flags: ProfileFlags): Promise<number> {
  const chosen = await plan(kits, [id], flags);
  // A stage from the cache would have no costs to show.
  const { folder, summary } = await showingProgress((options) =>
    runAndMeasure(chosen, { ...flags, cpuProfile: flags.cpuProf, cache: false, ...options }),
  );
  const trace = join(folder, 'trace.json');
  writeAtomically(trace, JSON.stringify(chromeTrace(folder, summary)));

  const hot: Record<string, HotFunction[]> = {};
  const tables: string[] = [];
  for (const { id: trial, sweep, unit = 'unit' } of chosen.trials) {
    const { stages, metrics, error } = summary.experiments[trial];
    if (sweep && !error) tables.push(formatFit(trial, unit, metrics));
    if (stages.length > 0) tables.push(formatStages(trial, stages));
    for (const { name } of flags.cpuProf ? stages : []) {
      const functions = hotFunctions(join(folder, trial, name)).slice(0, HOT_FUNCTIONS_SHOWN);
      if (functions.length === 0) continue;
      hot[`${trial}/${name}`] = functions;
      tables.push(
        formatColumns([
          [`hot in ${trial}/${name}`, 'own s'],
          ...functions.map((each) => [each.name, formatValue(each.selfSeconds)]),
        ]),
      );
    }
  }
  printResult(flags.json, { ...summary, folder, trace, hotFunctions: hot }, () => {
    const here = (path: string): string => shortPath(path, process.cwd());
    return [...tables, `Trace: ${here(trace)}`, formatForTerminal(summary, here(folder))].join('\n');
  });
  return exitCodeOf(summary);
}
