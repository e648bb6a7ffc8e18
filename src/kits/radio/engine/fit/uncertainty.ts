/**
 * The errors of a least-squares fit to one Gaussian, in noise whose autocorrelation is the beam.
 *
 * The derivatives of a Gaussian are Hermite functions, so the covariance of the fit is a set of Gaussian moments and
 * has a closed form. Condon (1997) interpolates between the limits of the same problem.
 */
export interface RelativeErrors {
  /** Of the peak and of the total flux, when the shape is fixed. */
  fixedAmplitude: number;
  amplitude: number;
  flux: number;
  /** Of the product of the two widths, and of their ratio. */
  area: number;
  elongation: number;
  /** Along each axis, over the Gaussian's standard deviation there. */
  position: [number, number];
  width: [number, number];
  /** In radians, once divided by (major / minor - minor / major). */
  angle: number;
}

/** `variances` are those along the Gaussian's two axes, over the beam's along the same. */
export function relativeErrors(snr: number, variances: readonly [number, number]): RelativeErrors {
  // The share of each axis's spatial frequencies in which there is noise.
  const first = (2 * variances[0]) / (2 * variances[0] + 1);
  const second = (2 * variances[1]) / (2 * variances[1] + 1);
  const unit = (2 * Math.sqrt((first * second) / (variances[0] * variances[1]))) / snr ** 2;
  const quadratic = (share: number): number => (3 * share * share - 2 * share + 1) / 2;
  const widths = quadratic(first) + quadratic(second);
  const betweenWidths = (1 - first) * (1 - second);
  const withAmplitude = 2 - first - second;
  const error = (factor: number): number => Math.sqrt(unit * factor);
  return {
    fixedAmplitude: error(1),
    amplitude: error(1 - withAmplitude + (widths + betweenWidths) / 2),
    flux: error(1 + withAmplitude + (widths + betweenWidths) / 2),
    area: error(2 * (widths + betweenWidths)),
    elongation: error(2 * (widths - betweenWidths)),
    position: [error(2 * first), error(2 * second)],
    width: [error(2 * quadratic(first)), error(2 * quadratic(second))],
    angle: error(4 * first * second),
  };
}
