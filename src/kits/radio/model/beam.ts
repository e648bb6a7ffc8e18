import {
  type Covariance,
  determinant,
  fromAxes,
  invertMatrix,
  type Matrix,
  toAxes,
  transform,
} from '../../../numerics/geometry.js';
import { RADIAN_DEG } from './sphere.js';

export const FWHM_PER_SIGMA = Math.sqrt(8 * Math.LN2);

/** A Gaussian is above half its peak within this squared number of sigmas. */
export const HALF_POWER_SQUARED_SIGMAS = 2 * Math.LN2;

/** An ellipse on the sky: full widths at half maximum, and the major axis's angle east of north. */
export interface Beam {
  majorDeg: number;
  minorDeg: number;
  paDeg: number;
}

/** `scale` gives degrees east and north per pixel. */
export function toPixelShape({ majorDeg, minorDeg, paDeg }: Beam, scale: Matrix): Covariance {
  const onSky = fromAxes({
    majorVariance: (majorDeg / FWHM_PER_SIGMA) ** 2,
    minorVariance: (minorDeg / FWHM_PER_SIGMA) ** 2,
    angleRad: (90 - paDeg) / RADIAN_DEG,
  });
  return transform(onSky, invertMatrix(scale));
}

/** An axis without positive variance, as deconvolution can leave, has a width of 0. */
export function toEllipse(shape: Covariance, scale: Matrix): Beam {
  const { majorVariance, minorVariance, angleRad } = toAxes(transform(shape, scale));
  const width = (variance: number): number => FWHM_PER_SIGMA * Math.sqrt(Math.max(variance, 0));
  // A circle has no angle; rounding would make one up.
  const hasAngle = majorVariance > 0 && majorVariance - minorVariance > 1e-6 * majorVariance;
  return {
    majorDeg: width(majorVariance),
    minorDeg: width(minorVariance),
    paDeg: hasAngle ? (270 - angleRad * RADIAN_DEG) % 180 : 0,
  };
}

/** The integral of a Gaussian of unit peak. For the beam, the number of pixels in one. */
export function gaussianArea(shape: Covariance): number {
  return 2 * Math.PI * Math.sqrt(determinant(shape));
}

/** The full widths at half maximum, in the shape's own units. */
export function fullWidths(shape: Covariance): { major: number; minor: number; mean: number } {
  const { majorVariance, minorVariance } = toAxes(shape);
  const [major, minor] = [FWHM_PER_SIGMA * Math.sqrt(majorVariance), FWHM_PER_SIGMA * Math.sqrt(minorVariance)];
  return { major, minor, mean: Math.sqrt(major * minor) };
}
