import type { Measurement } from '../core/metric.js';

export const BENCH_METRICS = [
  'ratio',
  'ratio_lower',
  'ratio_upper',
  'wall_s',
  'baseline_wall_s',
  'peak_mib',
  'baseline_peak_mib',
  'memory_ratio',
] as const;

export type BenchMetrics = Record<(typeof BENCH_METRICS)[number], Measurement>;

export function isBenchMetric(name: string): boolean {
  return name.startsWith('bench.');
}

export const METHODS = ['wilcoxon', 'bootstrap'] as const;
export const DEFAULT_LIMIT = 1.05;
export const MOST_PAIRS = 1000;

export interface Protocol {
  /** The highest acceptable ratio of the candidate's time to the baseline's. */
  limit: number;
  method: (typeof METHODS)[number];
  /** A fixed budget. Without it, the comparison looks at 6, 12 and 24 pairs. */
  pairs?: number;
  /** Compares this span and not the whole. */
  span?: string;
  seed: number;
}

export interface Sample {
  /** As measured, with the launch cost still in it. */
  wall_s: number;
  launch_s: number;
  span_s?: number;
  cpu_s: Measurement;
  peak_mib: Measurement;
  peakMethod?: string;
  startUpMib?: number;
}

export interface SideRecord {
  label: string;
  commit?: string;
  samples: Sample[];
}

/** `null` when there were too few pairs for any. */
export type Verdict = 'pass' | 'fail' | 'inconclusive' | 'not checked' | 'error' | null;

export interface Comparison {
  verdict: Verdict;
  reason?: string;
  metrics: BenchMetrics;
  protocol: Protocol;
  /** Which side ran first in each pair. */
  order: ('baseline' | 'candidate')[];
  baseline: SideRecord;
  candidate: SideRecord;
  /** The peak memory of a launch that does nothing. */
  launchPeakMib: Measurement;
  /** The one-minute load average. */
  load: { before: Measurement; after: Measurement };
}
