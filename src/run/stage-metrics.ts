import { COST_NAMES, type Costs, type Metrics, SPAN_FIGURES } from '../core/metric.js';
import type { StageRecord } from '../records/results.js';

export function costMetrics(owner: string, costs: Costs): Metrics {
  return Object.fromEntries(COST_NAMES.map((cost) => [`${owner}.${cost}`, costs[cost]]));
}

/** Each figure of each span, and the most that any of them allocated. */
export function spanMetrics({ name: stage, spans = [] }: StageRecord): Metrics {
  const metrics: Metrics = {};
  for (const span of spans) {
    for (const figure of SPAN_FIGURES)
      if (span[figure] !== undefined) metrics[`${stage}.span.${span.name}.${figure}`] = span[figure];
  }
  const allocated = spans.flatMap(({ allocated_mib }) => allocated_mib ?? []);
  if (allocated.length > 0) metrics[`${stage}.allocated_mib`] = allocated.reduce((a, b) => Math.max(a, b));
  return metrics;
}
