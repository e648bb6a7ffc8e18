// One data-dependent run over a sample: survey scans at a steady pace, and fragments of most peptides near their apex.
import { groupBy } from '../../../core/group.js';
import { normalFrom, seededUniform } from '../../../numerics/random.js';
import type { Peak, Spectrum } from '../formats/mzml-writer.js';
import { ISOTOPE_STEP_DA } from '../model/peptides.js';
import type { SimulateParameters } from './declaration.js';
import type { Analyte } from './sample.js';

/** Weaker peaks are not recorded, and noise peaks are up to ten times as strong. */
const DETECTION_LIMIT = 2000;
const SELECTED_SHARE = 0.9;
const REACH_SIGMAS = 4;
/** Of an apex between runs, in widths of a peak. */
const JITTER_SIGMAS = 0.2;
const SCAN_SCATTER = 0.03;
const FRAGMENT_SCATTER = 0.3;
const NOISE_MZ = { survey: [300, 1600], fragments: [120, 1600] } as const;

export interface Acquisition {
  count: number;
  /** Each with the analyte that it fragments, if any. */
  spectra: Iterable<Spectrum & { analyte?: Analyte }>;
}

export function acquire(
  sample: readonly Analyte[],
  run: string,
  isA: boolean,
  parameters: SimulateParameters,
  seed: number,
): Acquisition {
  const { minutes, cycle_s, peak_sigma_s, mass_error_ppm, variation, noise_peaks } = parameters;
  const uniform = seededUniform(seed, `run ${run}`);
  const normal = normalFrom(uniform);
  const cycles = Math.ceil((60 * minutes) / cycle_s);
  const peaks = sample
    .map((analyte) => ({
      analyte,
      apexSeconds: analyte.apexSeconds + normal(JITTER_SIGMAS * peak_sigma_s),
      height: analyte.abundance * analyte.ratio ** (isA ? 0.5 : -0.5) * Math.exp(normal(variation)),
    }))
    .sort((a, b) => a.apexSeconds - b.apexSeconds);
  type Elution = (typeof peaks)[number];
  const selected = peaks.filter(() => uniform(0, 1) < SELECTED_SHARE);
  const selectedIn = groupBy(selected, ({ apexSeconds }) =>
    Math.max(0, Math.min(cycles - 1, Math.floor((apexSeconds + normal(peak_sigma_s / 3)) / cycle_s))),
  );

  const heightAt = ({ height, apexSeconds }: Elution, seconds: number): number =>
    height * Math.exp(-0.5 * ((seconds - apexSeconds) / peak_sigma_s) ** 2);
  const measure = (mz: number, intensity: number, ppm: number, scatter: number): Peak => [
    mz * (1 + normal(1e-6 * ppm)),
    intensity * Math.exp(normal(scatter)),
  ];
  const recorded = (signal: Peak[], [least, most]: readonly [number, number]): Peak[] => {
    const kept = signal.filter(([, intensity]) => intensity >= DETECTION_LIMIT);
    for (let peak = 0; peak < noise_peaks; peak++)
      kept.push([uniform(least, most), DETECTION_LIMIT * 10 ** uniform(0, 1)]);
    return kept.sort((a, b) => a[0] - b[0]);
  };
  const isotopes = (elution: Elution, seconds: number): Peak[] => {
    const [{ mz, charge, envelope }, height] = [elution.analyte, heightAt(elution, seconds)];
    return envelope.map((share, isotope) =>
      measure(mz + (isotope * ISOTOPE_STEP_DA) / charge, height * share, mass_error_ppm, SCAN_SCATTER),
    );
  };
  const fragment = (elution: Elution, seconds: number, parentScan: number): Spectrum & { analyte: Analyte } => {
    const [{ analyte }, height] = [elution, heightAt(elution, seconds)];
    const signal = analyte.fragments.map(([mz, share]) =>
      measure(mz, height * share, 2 * mass_error_ppm, FRAGMENT_SCATTER),
    );
    const [mz, intensity] = measure(analyte.mz, height * analyte.envelope[0], mass_error_ppm, 0);
    const precursor = { mz, intensity, charge: analyte.charge, parentScan };
    return { analyte, seconds, precursor, peaks: recorded(signal, NOISE_MZ.fragments) };
  };

  function* spectra(): Acquisition['spectra'] {
    const reachSeconds = REACH_SIGMAS * peak_sigma_s;
    let [first, end, scan] = [0, 0, 1];
    for (let cycle = 0; cycle < cycles; cycle++) {
      const seconds = cycle * cycle_s;
      while (peaks[end]?.apexSeconds < seconds + reachSeconds) end++;
      while (peaks[first]?.apexSeconds < seconds - reachSeconds) first++;
      const signal = peaks.slice(first, end).flatMap((elution) => isotopes(elution, seconds));
      yield { seconds, peaks: recorded(signal, NOISE_MZ.survey) };
      const chosen = selectedIn.get(cycle) ?? [];
      for (const [index, elution] of chosen.entries())
        yield fragment(elution, seconds + ((index + 1) * cycle_s) / (chosen.length + 1), scan);
      scan += 1 + chosen.length;
    }
  }
  return { count: cycles + selected.length, spectra: spectra() };
}
