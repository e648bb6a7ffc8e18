import { escapeXml } from '../io/xml.js';
import type { ExperimentResult, Summary } from '../records/results.js';
import { differenceLine } from './baseline.js';
import { causes } from './wording.js';

interface Case {
  name: string;
  seconds: number;
  outcome?: 'failure' | 'error' | 'skipped';
  lines: string[];
}

/** A known failure is written as skipped, as pytest writes an expected one. */
function toCase(name: string, result: ExperimentResult): Case {
  const outcomes = {
    passed: undefined,
    failed: 'failure',
    inconclusive: 'failure',
    error: 'error',
    skipped: 'skipped',
  } as const;
  const lines = [...causes(result), ...(result.error?.logTail ? [result.error.logTail] : [])];
  return { name, seconds: result.wallSeconds, outcome: result.known ? 'skipped' : outcomes[result.status], lines };
}

function formatCase({ name, seconds, outcome, lines }: Case): string {
  const body = outcome
    ? `<${outcome} message="${escapeXml(lines[0])}">${escapeXml(lines.join('\n'))}</${outcome}>`
    : '';
  return `    <testcase classname="truthgate" name="${escapeXml(name)}" time="${seconds.toFixed(3)}">${body}</testcase>`;
}

export function formatJunit(summary: Summary): string {
  const cases = Object.entries(summary.experiments).map(([id, result]) => toCase(id, result));
  // Without this, a reader of the XML alone would show a run that failed for its skips as green.
  if (summary.reason && !summary.interrupted)
    cases.push({
      name: '(run)',
      seconds: 0,
      outcome: 'failure',
      lines: [summary.reason, ...(summary.baseline?.regressions.map(differenceLine) ?? [])],
    });
  const count = (outcome: Case['outcome']): number => cases.filter((item) => item.outcome === outcome).length;
  const totals = `tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}"`;
  const time = `time="${summary.wallSeconds.toFixed(3)}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals} ${time}>`,
    `  <testsuite name="truthgate" ${totals} skipped="${count('skipped')}" ${time} timestamp="${summary.startedAt}">`,
    ...cases.map(formatCase),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}
