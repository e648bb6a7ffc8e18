// Turns a component into catalogue values. Each list follows the order of `columns.ts`.
import {
  addShapes,
  type Covariance,
  fromAxes,
  quadraticForm,
  toAxes,
  transform,
} from '../../../../numerics/geometry.js';
import { type Beam, gaussianArea, toEllipse } from '../../model/beam.js';
import { RADIAN_DEG } from '../../model/sphere.js';
import type { Wcs } from '../../model/wcs.js';
import type { Component } from '../fit/group.js';
import { relativeErrors } from '../fit/uncertainty.js';

export interface Description {
  /** RA and DEC, each followed by its error as an angle on the sky. */
  position: [number, number, number, number];
  totalFlux: [number, number];
  peakFlux: [number, number];
  pixel: [number, number, number, number];
  shapes: number[];
}

const NO_SIZE: Covariance = { xx: 0, xy: 0, yy: 0 };

export function describe(component: Component, beam: Covariance, wcs: Wcs): Description {
  const { x, y, amplitude, shape, resolved, rms, crowding } = component;
  const scale = wcs.scaleAt(x, y);
  const { majorVariance, minorVariance, angleRad } = toAxes(shape);
  const [cos, sin] = [Math.cos(angleRad), Math.sin(angleRad)];
  const errors = relativeErrors(amplitude / rms, [
    majorVariance / quadraticForm(beam, cos, sin),
    minorVariance / quadraticForm(beam, -sin, cos),
  ]);

  const inPixels = fromAxes({
    majorVariance: majorVariance * (errors.position[0] * crowding.position) ** 2,
    minorVariance: minorVariance * (errors.position[1] * crowding.position) ** 2,
    angleRad,
  });
  const onSky = transform(inPixels, scale);
  const [raDeg, decDeg] = wcs.toSky(x, y);
  const totalJy = (amplitude * gaussianArea(shape)) / gaussianArea(beam);

  const ellipse = toEllipse(shape, scale);
  const axisRatio = Math.sqrt(majorVariance / minorVariance);
  const majorErrorDeg = ellipse.majorDeg * errors.width[0] * crowding.amplitude;
  const minorErrorDeg = ellipse.minorDeg * errors.width[1] * crowding.amplitude;
  const paErrorDeg = Math.min(90, (errors.angle * crowding.amplitude * RADIAN_DEG) / (axisRatio - 1 / axisRatio));
  const withErrors = ({ majorDeg, minorDeg, paDeg }: Beam): number[] => [
    majorDeg,
    majorErrorDeg,
    minorDeg,
    minorErrorDeg,
    paDeg,
    paErrorDeg,
  ];
  const bothPlanes = (of: Covariance): number[] =>
    withErrors(toEllipse(of, scale)).concat(withErrors(toEllipse(of, wcs.referenceScale)));
  const deconvolved = resolved ? addShapes(shape, beam, -1) : NO_SIZE;
  return {
    position: [raDeg, Math.sqrt(onSky.xx), decDeg, Math.sqrt(onSky.yy)],
    totalFlux: [totalJy, totalJy * crowding.amplitude * (resolved ? errors.flux : errors.fixedAmplitude)],
    peakFlux: [amplitude, amplitude * crowding.amplitude * (resolved ? errors.amplitude : errors.fixedAmplitude)],
    pixel: [x, Math.sqrt(inPixels.xx), y, Math.sqrt(inPixels.yy)],
    shapes: bothPlanes(shape).concat(bothPlanes(deconvolved)),
  };
}
