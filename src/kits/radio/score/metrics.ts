import type { Spoiler } from '../../../core/component.js';
import type { MetricSpec } from '../../../core/metric.js';
import { count, share } from '../../../core/metric-specs.js';
import type { TruthParameters } from '../parameters.js';

export type Control =
  'drop-rows' | 'add-false-rows' | 'shift-positions' | 'scale-up' | 'scale-down' | 'scatter-fluxes' | 'inflate-errors';

export interface SnrRange {
  name: string;
  least: number;
  below: number;
}

/** Everything from each level up, then the bins between neighbouring levels. */
export function completenessRanges({ snr_levels }: Pick<TruthParameters, 'snr_levels'>): SnrRange[] {
  const levels = [...new Set(snr_levels)].sort((a, b) => a - b);
  return [
    ...levels.map((least) => ({ name: `completeness_snr${least}`, least, below: Infinity })),
    ...levels
      .slice(1)
      .map((below, index) => ({ name: `completeness_snr${levels[index]}_${below}`, least: levels[index], below })),
  ];
}

export function truthMetrics(parameters: TruthParameters): Record<string, MetricSpec> {
  const offset = (summary: string): MetricSpec => ({ summary, unit: 'beam', better: 'lower', tolerance: '25%' });
  const ranges = completenessRanges(parameters).map(({ name, least, below }) => {
    return [name, share(`the same from SNR ${least}${below < Infinity ? ` to under ${below}` : ''}`, 'higher')];
  });
  return {
    true_sources: count('true sources whose centre is on a valid pixel', 'neither'),
    found_sources: count('rows of the catalogue', 'neither'),
    matched_sources: count('true sources that were found', 'higher', '2%'),
    false_sources: count('rows that match no true source', 'lower', 3),
    completeness: share('the share of true sources that were found', 'higher'),
    ...Object.fromEntries(ranges),
    reliability: share('the share of rows that match a true source', 'higher'),
    position_error_median_beams: offset('the median offset'),
    position_error_p95_beams: offset('the 95th percentile of the offset'),
    position_error_median_arcsec: { summary: 'the median offset', unit: 'arcsec', better: 'lower', tolerance: '25%' },
    position_coverage: share(
      'the share of offsets in RA and in Dec that are within their stated error; 0.68 is honest',
      'neither',
      0.05,
    ),
    flux_bias: share('the median of found over true total flux, minus 1', 'zero'),
    flux_scatter: share('half the range from its 16th to its 84th percentile', 'lower'),
    peak_flux_bias: share('the median of found over true peak flux, minus 1', 'zero'),
    peak_flux_scatter: share('half the range from its 16th to its 84th percentile', 'lower'),
  };
}

export function truthControls(parameters: TruthParameters): Record<Control, Spoiler> {
  const spoils = 'sources';
  const completeness = completenessRanges(parameters).map(({ name }) => name);
  const biases = ['flux_bias', 'peak_flux_bias'];
  return {
    'drop-rows': {
      summary: 'leaves out every second source, in order of flux',
      spoils,
      lowers: ['completeness', 'matched_sources', ...completeness],
    },
    'add-false-rows': {
      summary: 'adds a false source for each row, and at least ten',
      spoils,
      lowers: ['reliability'],
      raises: ['false_sources', 'found_sources'],
    },
    'shift-positions': {
      summary: 'moves each source by half the matching radius',
      spoils,
      lowers: ['position_coverage'],
      raises: ['position_error_median_beams', 'position_error_p95_beams', 'position_error_median_arcsec'],
    },
    'inflate-errors': { summary: 'multiplies the errors of positions by 10', spoils, raises: ['position_coverage'] },
    'scale-up': { summary: 'multiplies the fluxes by 1.5', spoils, raises: biases },
    'scale-down': { summary: 'divides the fluxes by 1.5', spoils, lowers: biases },
    'scatter-fluxes': {
      summary: 'does each of those to half of the sources',
      spoils,
      raises: ['flux_scatter', 'peak_flux_scatter'],
    },
  };
}
