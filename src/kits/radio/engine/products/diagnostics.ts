import type { Metrics } from '../../../../core/metric.js';
import { toJson, writeAtomically } from '../../../../io/files.js';
import { fullWidths } from '../../model/beam.js';
import type { FindParameters } from '../../parameters.js';
import type { Field } from '../field.js';
import { isFittable } from '../fit/fit-island.js';
import type { Measurements } from '../measure/measure.js';

const FORMAT_VERSION = 1;

export interface Findings {
  /** What had to be assumed about the file. */
  assumptions: readonly string[];
  metrics: Metrics;
  remarks: Measurements['remarks'];
}

export function writeDiagnostics(path: string, field: Field, parameters: FindParameters, findings: Findings): void {
  const { raster, wcs: _wcs, skyBeam: _skyBeam, beam, ...settings } = field.survey;
  const { plane, channels, noise, estimatedBackground } = field;
  const unused = channels.flatMap((channel, place) => (channel.plane ? [] : place));
  const assumptions = [
    ...findings.assumptions,
    !isFittable(beam) && 'the beam is far narrower than a pixel, so each peak is reported at its pixel and not fitted',
    !estimatedBackground && parameters.background === 'estimated' && 'no background could be measured, so it is zero',
    unused.length > 0 &&
      `these channels, counted from 0, are flagged or have no noise, and were left out: ${unused.join(', ')}`,
    channels.length > 0 &&
      !plane.frequencyHz &&
      'the channels have no frequencies, so there are no spectral indices; see --frequency-hz',
  ];
  const withOutcome = (wanted: string): unknown[] =>
    findings.remarks.filter(({ outcome }) => outcome === wanted).map(({ outcome: _outcome, ...remark }) => remark);
  writeAtomically(
    path,
    toJson({
      formatVersion: FORMAT_VERSION,
      image: {
        width: raster.width,
        height: raster.height,
        channels: Math.max(1, channels.length),
        frequencyHz: plane.frequencyHz,
        beam: plane.beam,
        beamPx: fullWidths(beam),
        assumptions: assumptions.filter(Boolean),
      },
      settings: {
        ...settings,
        background: parameters.background,
        rms: 'path' in noise.rms || parameters.noise_jy ? 'supplied' : 'estimated',
      },
      metrics: findings.metrics,
      rejected: withOutcome('rejected'),
      deferred: withOutcome('deferred'),
    }),
  );
}
