import { type Check, describeFloor, describeSeeds, formatValue } from '../core/gate.js';
import type { BaselineReport, ExperimentResult, Summary } from '../records/results.js';
import { baselineSections, baselineTally } from './baseline.js';
import { comparisonLine, sideLines } from './comparison.js';
import { causes, formatSeconds, statusWord, verdictLine } from './wording.js';

/** Keeps users' text from being read as Markdown or HTML. An underscore inside a word needs no escape. */
export function plain(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*[\]<|~&$]|(?<![a-z\d])_|_(?![a-z\d])|^[#>+-]/gi, '\\$&');
}

export function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => '---'), ...rows.map((row) => row.map(plain))]
    .map((row) => `| ${row.join(' | ')} |`)
    .join('\n');
}

export function gateRow(id: string, gate: Check): string[] {
  const value = typeof gate.value === 'number' ? formatValue(gate.value, gate.floor) : 'unavailable';
  return [
    id,
    gate.metric,
    value,
    describeFloor(gate).replace('floor ', '') + describeSeeds(gate),
    gate.passed ? 'passed' : 'FAILED',
    gate.because,
  ];
}

/** Indented code has no fence that a log could close. */
export function logExcerpt(log = '', tail = ''): string[] {
  return tail ? [`From ${plain(log)}:`, tail.replace(/^/gm, '    ')] : [];
}

function details(id: string, result: ExperimentResult): string[] {
  const lines = causes(result);
  if (lines.length === 0) return [];
  return [
    `## ${plain(id)}: ${statusWord(result)}`,
    formatList(lines),
    ...logExcerpt(result.error?.log, result.error?.logTail),
  ];
}

export function formatList(lines: readonly string[]): string {
  return lines.map((line) => `- ${plain(line)}`).join('\n');
}

export function baselineMarkdown(report: BaselineReport): string[] {
  const sections = baselineSections(report).toReversed();
  return [
    `${plain(baselineTally(report))}.`,
    ...sections.flatMap(({ heading, lines }) => [`### ${heading}`, formatList(lines)]),
  ];
}

export function formatMarkdown(summary: Summary): string {
  const experiments = Object.entries(summary.experiments);
  const benchmarks = experiments.flatMap(([id, { comparison }]) =>
    comparison
      ? [
          `- ${plain(`${id}: ${comparisonLine(comparison)}`)}`,
          ...sideLines(comparison).map((line) => `  - ${plain(line)}`),
        ]
      : [],
  );
  const gateRows = experiments.flatMap(([id, { gates }]) => gates.map((gate) => gateRow(id, gate)));
  const sections = [
    `# ${plain(verdictLine(summary))}`,
    ...summary.warnings.map((warning) => `Warning: ${plain(warning)}.`),
    table(
      ['Experiment', 'Status', 'Time'],
      experiments.map(([id, result]) => [id, statusWord(result), formatSeconds(result.wallSeconds)]),
    ),
    ...experiments.flatMap(([id, result]) => details(id, result)),
    ...(summary.baseline ? ['## Baseline', ...baselineMarkdown(summary.baseline)] : []),
    ...(benchmarks.length > 0 ? ['## Benchmarks', benchmarks.join('\n')] : []),
    ...(gateRows.length > 0
      ? ['## Gates', table(['Experiment', 'Metric', 'Value', 'Floor', 'Verdict', 'Because'], gateRows)]
      : []),
  ];
  return `${sections.join('\n\n')}\n`;
}
