// Kinds of metric that every field has.
import type { MetricSpec } from './metric.js';

export function count(summary: string, better: MetricSpec['better'], tolerance?: MetricSpec['tolerance']): MetricSpec {
  return { summary, unit: '', better, tolerance };
}

export function share(summary: string, better: MetricSpec['better'], tolerance = 0.02): MetricSpec {
  return { summary, unit: '', better, tolerance };
}
