import type { Kit } from '../core/registry.js';
import { audit as auditControls } from '../floors/audit.js';
import { compareRuns } from '../floors/baseline.js';
import { type CalibrateOptions, calibrate as calibrateFloors } from '../floors/calibrate.js';
import { auditSince } from '../floors/loosening.js';
import { writeFloors } from '../floors/write.js';
import { shortPath } from '../io/files.js';
import type { AuditReport } from '../records/floors.js';
import { readRun } from '../records/read.js';
import type { ExperimentResult } from '../records/results.js';
import { baselineLines, baselineTally } from '../report/baseline.js';
import { auditLines, auditVerdict, formatCalibration } from '../report/floors.js';
import { baselineMarkdown, formatList } from '../report/markdown.js';
import type { RunOptions } from '../run/run.js';
import { type CatalogueFlags, plan } from './catalogue-commands.js';
import { type Annotation, tellGitHub } from './github.js';
import { showingProgress } from './run-command.js';
import { EXIT, printResult } from './terminal.js';

/** A control that fails its gates has done well, so progress only says whether a trial ran. */
function ranOrNot({ status }: ExperimentResult): string {
  return status === 'error' || status === 'skipped' ? status : 'ran';
}

function evidenceLine(folder: string, name: string): string {
  return `Evidence: ${shortPath(folder, process.cwd())}/${name}`;
}

export interface CalibrateFlags extends CatalogueFlags, CalibrateOptions {
  metric?: string[];
  write?: boolean;
}

export async function calibrate(kits: readonly Kit[], ids: string[], flags: CalibrateFlags): Promise<number> {
  const chosen = await plan(kits, ids, flags);
  const report = await showingProgress(
    (options) => calibrateFloors(chosen, { ...flags, metrics: flags.metric, ...options }),
    ranOrNot,
  );
  // Before writing, which may be refused.
  if (!flags.json)
    process.stdout.write(
      `${report.experiments.map(formatCalibration).join('\n')}${evidenceLine(report.folder, 'calibration.json')}\n`,
    );
  const written = flags.write ? writeFloors(chosen, report.experiments) : [];
  const hasFloors = report.experiments.some(({ proposals }) => proposals.some(({ heldOut }) => heldOut?.confirmed));
  printResult(flags.json, { ...report, written }, () => {
    if (flags.write) return written.length > 0 ? `Wrote ${written.join(', ')}\n` : 'The catalogue is unchanged.\n';
    return hasFloors ? 'With --write, the confirmed floors go into the catalogue.\n' : '';
  });
  return report.status === 'passed' ? EXIT.success : EXIT.failed;
}

export interface AuditFlags extends CatalogueFlags, RunOptions {
  since?: string;
}

export async function audit(kits: readonly Kit[], ids: string[], flags: AuditFlags): Promise<number> {
  const { since, dir, label, json } = flags;
  const chosen = await (since === undefined ? plan(kits, ids, flags) : plan(kits, [], { dir, since }));
  const report: AuditReport & { folder?: string } =
    since === undefined
      ? await showingProgress((options) => auditControls(chosen, { ...flags, ...options }), ranOrNot)
      : auditSince(chosen, since, { ids, labels: label });
  const { status, findings, folder } = report;
  tellGitHub(json, () => ({
    annotations: findings.flatMap(({ id, outcome, message, declaredAt }): Annotation[] =>
      outcome === 'failed' || outcome === 'uncovered'
        ? [{ level: outcome === 'failed' ? 'error' : 'warning', title: id, message, places: [declaredAt] }]
        : [],
    ),
    markdown: `# Audit ${auditVerdict(report)}\n\n${formatList(auditLines(report).toReversed())}\n`,
  }));
  printResult(json, report, () =>
    [...auditLines(report), ...(folder ? [evidenceLine(folder, 'audit.json')] : []), auditVerdict(report), ''].join(
      '\n',
    ),
  );
  return status === 'passed' ? EXIT.success : EXIT.failed;
}

export function compare(baseline: string, run: string, { json }: { json?: boolean }): number {
  const [before, after] = [baseline, run].map(readRun).map(({ summary, record }) => ({ ...summary, record }));
  const report = compareRuns(baseline, before, after);
  if (after.counts.skipped === Object.keys(after.experiments).length)
    report.regressions.push({ message: `nothing ran in ${run}` });
  const status = report.regressions.length > 0 ? 'failed' : 'passed';
  tellGitHub(json, () => ({
    annotations: report.regressions.map(({ id = '', message }) => ({
      level: 'error',
      title: id || undefined,
      message,
      places: [after.experiments[id]?.declaredAt],
    })),
    markdown: [`# Comparison ${status.toUpperCase()}`, ...baselineMarkdown(report)].join('\n\n'),
  }));
  printResult(json, { status, ...report }, () =>
    [...baselineLines(report), `${status.toUpperCase()}: ${baselineTally(report)}`, ''].join('\n'),
  );
  return status === 'passed' ? EXIT.success : EXIT.failed;
}
