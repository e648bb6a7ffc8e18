import { join } from 'node:path';
import type { Summary } from '../records/results.js';
import { baselineLines, baselineTally } from './baseline.js';
import { comparisonLine, sideLines } from './comparison.js';
import { causes, verdictLine } from './wording.js';

/** What a run prints when it ends: each cause, where the report is, and last the verdict. */
export function formatForTerminal(summary: Summary, runFolder: string): string {
  const lines: string[] = [];
  for (const [id, result] of Object.entries(summary.experiments)) {
    // The verdict line counts these; after Ctrl-C there may be thousands.
    if (result.error?.class === 'interrupted' && !result.error.log) continue;
    lines.push(...causes(result).map((cause) => `${id}: ${result.status === 'skipped' ? 'skipped: ' : ''}${cause}`));
    const { comparison } = result;
    if (comparison?.verdict === 'pass') lines.push(`${id}: bench: ${comparisonLine(comparison)}`);
    if (comparison) lines.push(...sideLines(comparison).map((line) => `    ${line}`));
    const { log, logTail } = result.error ?? {};
    if (log && logTail && !result.known) {
      lines.push(...logTail.split('\n').map((line) => `    | ${line}`), `    log: ${join(runFolder, log)}`);
    }
  }
  return [
    ...lines,
    ...(summary.baseline ? [...baselineLines(summary.baseline), baselineTally(summary.baseline)] : []),
    ...summary.warnings.map((warning) => `warning: ${warning}`),
    `Report: ${join(runFolder, 'report.html')}`,
    verdictLine(summary),
    '',
  ].join('\n');
}
