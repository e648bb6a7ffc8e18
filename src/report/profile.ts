import { formatValue } from '../core/gate.js';
import type { Measurement, Metrics } from '../core/metric.js';
import type { SpanTotal } from '../core/span.js';
import type { StageRecord } from '../records/results.js';
import { formatColumns } from './columns.js';

function cell(value: Measurement | undefined): string {
  return typeof value === 'number' ? formatValue(value) : '';
}

function spanRow(
  { name, calls, wall_s, cpu_s, peak_mib, allocated_mib, busy_s, idle_s }: SpanTotal,
  all: readonly SpanTotal[],
): string[] {
  const parents = all.filter((other) => name.startsWith(`${other.name}/`));
  const own = name.slice(Math.max(0, ...parents.map((parent) => parent.name.length + 1)));
  const busy =
    busy_s !== undefined && idle_s !== undefined && busy_s > 0
      ? `${Math.round((100 * busy_s) / (busy_s + idle_s))}%`
      : '';
  return [
    '  '.repeat(parents.length + 1) + own,
    String(calls),
    ...[wall_s, cpu_s, peak_mib, allocated_mib].map(cell),
    busy,
    cell(idle_s),
  ];
}

/** The stages of one experiment, each with its spans beneath it. */
export function formatStages(id: string, stages: readonly StageRecord[]): string {
  return formatColumns([
    [id, 'calls', 'wall s', 'CPU s', 'peak MiB', 'allocated MiB', 'busy', 'idle s'],
    ...stages.flatMap(({ name, costs, spans = [] }) => [
      [name, '1', cell(costs.wall_s), cell(costs.cpu_s), cell(costs.peak_mib)],
      ...spans.map((span) => spanRow(span, spans)),
    ]),
  ]);
}

/** The fitted values of a sweep: a row for each stage or span, and a column for each kind of value. */
export function formatFit(id: string, unit: string, metrics: Metrics): string {
  const split = Object.keys(metrics).map((name) => [
    name.slice(0, name.lastIndexOf('.')),
    name.slice(name.lastIndexOf('.') + 1),
  ]);
  const [owners, figures] = [0, 1].map((part) => [...new Set(split.map((parts) => parts[part]))]);
  return formatColumns([
    [id, ...figures.map((figure) => figure.replace('unit', unit))],
    ...owners.map((owner) => [owner, ...figures.map((figure) => cell(metrics[`${owner}.${figure}`]))]),
  ]);
}
