// A view as one HTML file, which needs nothing else and may load nothing.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile, writeAtomically } from '../io/files.js';
import { escapeXml } from '../io/xml.js';
import { entryId } from '../records/night.js';
import type { Summary } from '../records/results.js';
import type { RunRecord } from '../records/run-record.js';
import type { View } from '../records/views.js';
import { differenceLine } from './baseline.js';
import { viewRun } from './run-view.js';
import { causes, verdictLine } from './wording.js';

export const REPORT_FILE = 'report.html';
const MOST_PLAIN_LINES = 200;

export interface Page {
  title: string;
  bundle: 'report' | 'ui';
  /** What shows where scripts do not run, as in a mail program. */
  lines?: string[];
  data?: object;
}

export function formatPage({ title, bundle, lines = [], data = {} }: Page): string {
  const [script, style] = [`${bundle}.js`, 'style.css'].map((name) =>
    readFileSync(packageFile(`dist/page/${name}`), 'utf8'),
  );
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`,
    "style-src 'unsafe-inline'",
    ...(bundle === 'ui' ? ["img-src 'self' data:", "connect-src 'self'"] : ['img-src data:']),
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${escapeXml(title)}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<div id="root"><main><h1>${escapeXml(title)}</h1><ul>${lines
    .slice(0, MOST_PLAIN_LINES)
    .map((line) => `<li>${escapeXml(line)}</li>`)
    .join('')}</ul></main></div>
<script type="application/json" id="view">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}

function outline(view: View): Pick<Page, 'title' | 'lines'> {
  if (view.kind === 'history')
    return {
      title: `${view.project}: ${view.headline ?? 'its nights'}`,
      lines: view.nights.toReversed().map(({ night, status }) => `${night}: ${status}`),
    };
  if (view.kind === 'run')
    return {
      title: verdictLine(view),
      lines: [
        ...view.experiments.flatMap((result) => causes(result).map((cause) => `${result.id}: ${cause}`)),
        ...(view.baseline?.regressions.map(differenceLine) ?? []),
      ],
    };
  const entries = view.tiers.flatMap(({ name: tier, whole, entries: own }) =>
    [whole, ...own].map((entry) => ({ ...entry, tier })),
  );
  return {
    title: view.headline,
    lines: entries.flatMap(({ tier, name, status, message }) =>
      status === 'passed' ? [] : `${entryId(tier, name)}: ${status}: ${message ?? ''}`,
    ),
  };
}

export function writeReport(path: string, view: View): void {
  writeAtomically(path, formatPage({ ...outline(view), bundle: 'report', data: view }));
}

export function writeRunReport(folder: string, summary: Summary, record: RunRecord): void {
  writeReport(join(folder, REPORT_FILE), viewRun(folder, summary, record));
}
