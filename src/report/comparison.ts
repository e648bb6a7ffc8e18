import { formatValue } from '../core/gate.js';
import type { Measurement } from '../core/metric.js';
import type { Comparison, SideRecord } from '../records/comparison.js';

/** Such as `inconclusive: ratio 1.04 (1.01 to 1.08), limit 1.05, 24 pairs`. */
export function comparisonLine({ verdict, reason, metrics, protocol: { limit, span }, order }: Comparison): string {
  const { ratio, ratio_lower: lower, ratio_upper: upper } = metrics;
  if (typeof ratio !== 'number') return `${verdict ?? 'no verdict'}: ${reason}`;
  const subject = `ratio ${formatValue(ratio, limit)}${span ? ` in the span ${span}` : ''}`;
  if (!verdict || typeof lower !== 'number' || typeof upper !== 'number') return `no verdict: ${subject}; ${reason}`;
  return `${verdict}: ${subject} (${formatValue(lower, limit)} to ${formatValue(upper, limit)}), limit ${limit}, ${order.length} pairs`;
}

/** A line for each side, with its whole time and its memory. None when nothing was measured. */
export function sideLines({ metrics, baseline, candidate, launchPeakMib }: Comparison): string[] {
  const line = (
    letter: string,
    { label, samples }: SideRecord,
    seconds: Measurement,
    peakMib: Measurement,
  ): string[] => {
    if (typeof seconds !== 'number') return [];
    const startUpMib = samples[0].startUpMib;
    const floorMib = startUpMib ?? launchPeakMib;
    const floor =
      typeof floorMib === 'number'
        ? ` (${formatValue(floorMib)} ${startUpMib ? 'at start-up' : 'for an empty shell'})`
        : '';
    return [
      `${letter}: ${formatValue(seconds)} s, ${typeof peakMib === 'number' ? `${formatValue(peakMib)} MiB${floor}` : 'memory unavailable'}: ${label}`,
    ];
  };
  return [
    ...line('A', baseline, metrics.baseline_wall_s, metrics.baseline_peak_mib),
    ...line('B', candidate, metrics.wall_s, metrics.peak_mib),
  ];
}
