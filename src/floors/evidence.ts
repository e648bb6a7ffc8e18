import { join } from 'node:path';
import type { Plan } from '../catalogue/plan.js';
import { shortPath, toJson, writeAtomically } from '../io/files.js';
import type { ExperimentResult } from '../records/results.js';
import { causes } from '../report/wording.js';
import { describeSetting } from '../run/provenance.js';
import { claimRunFolder } from '../run/run-folder.js';

/** Gives `work` a folder for its runs, and keeps its report there. Until then, the record says that it was interrupted. */
export async function withEvidence<Report extends object>(
  plan: Plan,
  out: string | undefined,
  name: string,
  work: (folder: string) => Promise<Report>,
): Promise<Report & { folder: string }> {
  const begun = { ...describeSetting(plan.folder), status: 'error', reason: 'interrupted' };
  const folder = claimRunFolder(out, begun, name);
  const report = await work(folder);
  writeAtomically(join(folder, name), toJson({ ...begun, reason: undefined, ...report }), { durable: true });
  return { ...report, folder };
}

/** Why a trial gave no metrics, and where to read more. */
export function describeBreak(result: ExperimentResult, runFolder: string): string {
  const log = result.error?.log;
  return `${causes(result).join('; ')}${log ? ` (log: ${shortPath(join(runFolder, log), process.cwd())})` : ''}`;
}
