import type { MetricSpec } from '../../../core/metric.js';
import type { TruthParameters } from '../parameters.js';

export interface SnrRange {
  name: string;
  least: number;
  below: number;
}

/** Everything from each level up, then the bins between neighbouring levels. */
export function completenessRanges({ snr_levels }: TruthParameters): SnrRange[] {
  const levels = [...new Set(snr_levels)].sort((a, b) => a - b);
  return [
    ...levels.map((least) => ({ name: `completeness_snr${least}`, least, below: Infinity })),
    ...levels
      .slice(1)
      .map((below, index) => ({ name: `completeness_snr${levels[index]}_${below}`, least: levels[index], below })),
  ];
}

export function truthMetrics(parameters: TruthParameters): Record<string, MetricSpec> {
  const count = (summary: string, better: MetricSpec['better']): MetricSpec => ({ summary, unit: '', better });
  const share = (summary: string, better: MetricSpec['better']): MetricSpec => ({
    summary,
    unit: '',
    better,
    tolerance: 0.02,
  });
  const offset = (summary: string): MetricSpec => ({ summary, unit: 'beam', better: 'lower', tolerance: 0.05 });
  const ranges = completenessRanges(parameters).map(({ name, least, below }) => {
    return [name, share(`the same from SNR ${least}${below < Infinity ? ` to under ${below}` : ''}`, 'higher')];
  });
  return {
    true_sources: count('true sources whose centre is on a valid pixel', 'neither'),
    found_sources: count('rows of the catalogue', 'neither'),
    matched_sources: count('true sources that were found', 'higher'),
    false_sources: count('rows that match no true source', 'lower'),
    completeness: share('the share of true sources that were found', 'higher'),
    ...Object.fromEntries(ranges),
    reliability: share('the share of rows that match a true source', 'higher'),
    position_error_median_beams: offset('the median offset'),
    position_error_p95_beams: offset('the 95th percentile of the offset'),
    position_error_median_arcsec: { summary: 'the median offset', unit: 'arcsec', better: 'lower' },
    flux_bias: share('the median of found over true total flux, minus 1', 'zero'),
    flux_scatter: share('half the range from its 16th to its 84th percentile', 'lower'),
    peak_flux_bias: share('the median of found over true peak flux, minus 1', 'zero'),
    peak_flux_scatter: share('half the range from its 16th to its 84th percentile', 'lower'),
  };
}
