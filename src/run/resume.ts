import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Plan } from '../catalogue/plan.js';
import { InputError } from '../core/errors.js';
import { sendSignal } from '../execute/terminate.js';
import { readText } from '../io/files.js';
import { type ExperimentResult, FORMAT_VERSION } from '../records/results.js';
import type { RunRecord } from './provenance.js';

/** What must be the same for two results to belong to one run. */
function identity({
  formatVersion,
  sourceSha256,
  host,
  tools,
  sources,
  experiments,
}: Partial<RunRecord>): Record<string, string> {
  const parts = {
    format: formatVersion,
    source: sourceSha256,
    machine: host,
    'truthgate version': tools,
    catalogue: sources,
    'selection or seed': experiments,
  };
  return Object.fromEntries(Object.entries(parts).map(([name, value]) => [name, JSON.stringify(value)]));
}

/** Returns the results that an interrupted run finished, and clears the folders of the rest. */
export function recoverResults(folder: string, plan: Plan, record: RunRecord): Map<string, ExperimentResult> {
  const earlier = JSON.parse(readText(join(folder, 'run.json')));
  const [before, now] = [identity(earlier), identity(record)];
  const changed = Object.keys(now).find((part) => now[part] !== before[part]);
  if (changed)
    throw new InputError(
      `${folder}: the ${changed} has changed since this run began, so it cannot be resumed; start a new one`,
    );

  if (earlier.runningAs && sendSignal(earlier.runningAs, 0))
    throw new InputError(`${folder}: process ${earlier.runningAs} is still running this; wait for it, or stop it`);

  const finished = new Map<string, ExperimentResult>();
  for (const { id, needs } of plan.trials) {
    const path = join(folder, id, 'result.json');
    const {
      formatVersion,
      id: _,
      ...result
    } = existsSync(path) ? JSON.parse(readText(path)) : { formatVersion: 0, id };
    const complete = formatVersion === FORMAT_VERSION && result.status !== 'error' && result.status !== 'skipped';
    if (complete && needs.every((needed) => finished.has(needed))) finished.set(id, result);
    else rmSync(join(folder, id), { recursive: true, force: true });
  }
  return finished;
}
