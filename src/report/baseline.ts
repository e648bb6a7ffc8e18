import { count } from '../core/words.js';
import type { BaselineReport, Difference } from '../records/results.js';

export function differenceLine({ id, message }: Difference): string {
  return id ? `${id}: ${message}` : message;
}

/** Each kind of difference that there is, under its heading, with the regressions last. */
export function baselineSections({
  regressions,
  explanations,
  changes,
}: BaselineReport): { heading: string; lines: string[] }[] {
  return Object.entries({
    'Differences that may explain a change': explanations,
    'Changes that are no regression': changes,
    'Regressions against the baseline': regressions,
  })
    .filter(([, differences]) => differences.length > 0)
    .map(([heading, differences]) => ({ heading, lines: differences.map(differenceLine) }));
}

export function baselineTally({ folder, regressions, comparedMetrics }: BaselineReport): string {
  return `${count(regressions.length, 'regression')} against ${folder}, with ${count(comparedMetrics, 'metric')} compared`;
}

export function baselineLines(report: BaselineReport): string[] {
  return baselineSections(report).flatMap(({ heading, lines }) => [`${heading}:`, ...lines.map((line) => `  ${line}`)]);
}
