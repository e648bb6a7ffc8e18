import type { Measurement } from '../core/metric.js';
import type { ExperimentResult } from './results.js';

const NONE = 'NA';

/** An experiment's `metrics.tsv`: a row for each bound, then one for each metric that has none. */
export function formatMetricsTable({ gates, metrics }: Pick<ExperimentResult, 'gates' | 'metrics'>): string {
  const cell = (value: Measurement | undefined): number | string => (typeof value === 'number' ? value : NONE);
  const gated = new Set(gates.map((gate) => gate.metric));
  const rows = [
    ['name', 'value', 'floor', 'pass', 'sense'],
    ...gates.map(({ metric, value, floor, passed, sense }) => [
      metric,
      cell(value),
      cell(floor),
      passed,
      sense ?? 'report',
    ]),
    ...Object.entries(metrics)
      .filter(([name]) => !gated.has(name))
      .map(([name, value]) => [name, cell(value), NONE, NONE, 'report']),
  ];
  return rows.map((row) => `${row.join('\t')}\n`).join('');
}
