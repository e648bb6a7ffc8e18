import { applyMatrix, invertMatrix, type Matrix, matrixDeterminant } from '../../../numerics/geometry.js';
import { PROJECTIONS, type ProjectionCode } from './projections.js';
import {
  carry,
  cross,
  dot,
  galacticToIcrs,
  RADIAN_DEG,
  type Triad,
  toAnglesRad,
  toVector,
  triadAt,
  type Vector,
} from './sphere.js';

/** A celestial coordinate system as plain data. Pixels count from 0. */
export interface WcsParameters {
  galactic: boolean;
  projection: ProjectionCode;
  slant: readonly [number, number];
  referencePx: readonly [number, number];
  referenceDeg: readonly [longitude: number, latitude: number];
  /** From pixel offsets to the projection's plane, longitude first. */
  degreesPerPixel: Matrix;
  lonPoleDeg?: number;
  latPoleDeg?: number;
  /** Of an equatorial system. */
  frame?: string;
  equinox?: number;
}

/** At the reference point. */
export function inPixels(angleDeg: number, { degreesPerPixel }: WcsParameters): number {
  return angleDeg / Math.sqrt(Math.abs(matrixDeterminant(degreesPerPixel)));
}

/** A SIN projection about the middle pixel, with north up and east to the left. */
export function centredWcs(
  { width, height }: { width: number; height: number },
  centreDeg: readonly [number, number],
  pixelDeg: number,
): WcsParameters {
  return {
    galactic: false,
    projection: 'SIN',
    slant: [0, 0],
    referencePx: [Math.floor(width / 2), Math.floor(height / 2)],
    referenceDeg: centreDeg,
    degreesPerPixel: [-pixelDeg, 0, 0, pixelDeg],
    lonPoleDeg: 180,
  };
}

/** The reference point on the native sphere, with the direction in which the image's own north lies from it. */
function nativeTriad({ projection, referenceDeg, lonPoleDeg, latPoleDeg = 90 }: WcsParameters): Triad {
  const { zenithal } = PROJECTIONS[projection];
  const lonPoleRad = (lonPoleDeg ?? (referenceDeg[1] >= (zenithal ? 90 : 0) ? 0 : 180)) / RADIAN_DEG;
  const centre: Vector = zenithal ? [0, 0, 1] : [1, 0, 0];
  let north = toVector(lonPoleRad, 0);
  if (!zenithal) {
    const sinLatitude = Math.sin(referenceDeg[1] / RADIAN_DEG);
    const poleLatitudeRad = Math.acos(Math.min(1, sinLatitude / Math.cos(lonPoleRad))) * (latPoleDeg < 0 ? -1 : 1);
    const [, y, z] = toVector(lonPoleRad, poleLatitudeRad);
    const length = Math.hypot(y, z);
    north = length > 1e-12 ? [0, y / length, z / length] : [0, 0, 1];
  }
  return { centre, east: cross(north, centre), north };
}

/** Converts between pixels and right ascension and declination. A Galactic image gives ICRS; any other, its own frame. */
export class Wcs {
  readonly #parameters: WcsParameters;
  readonly #native: Triad;
  readonly #celestial: Triad;
  /** Degrees east and north, in the image's own frame, for a step of one pixel at the reference point. */
  readonly referenceScale: Matrix;

  constructor(parameters: WcsParameters) {
    this.#parameters = parameters;
    this.#native = nativeTriad(parameters);
    const own = triadAt(...parameters.referenceDeg);
    this.#celestial = parameters.galactic
      ? { centre: galacticToIcrs(own.centre), east: galacticToIcrs(own.east), north: galacticToIcrs(own.north) }
      : own;
    this.referenceScale = this.#scale(...parameters.referencePx, this.#celestial);
  }

  /** NaN for a pixel that is not on the sky. */
  toSky(x: number, y: number): [raDeg: number, decDeg: number] {
    const [longitudeRad, latitudeRad] = toAnglesRad(this.#toVector(x, y));
    return [(longitudeRad * RADIAN_DEG + 360) % 360, latitudeRad * RADIAN_DEG];
  }

  isOnSky(x: number, y: number): boolean {
    return !Number.isNaN(this.#toVector(x, y)[0]);
  }

  /** NaN for a position that the projection does not show. */
  toPixel(raDeg: number, decDeg: number): [x: number, y: number] {
    const { projection, slant, degreesPerPixel, referencePx } = this.#parameters;
    const native = carry(toVector(raDeg / RADIAN_DEG, decDeg / RADIAN_DEG), this.#celestial, this.#native);
    const [planeX, planeY] = PROJECTIONS[projection].toPlane(native, slant);
    const [dx, dy] = applyMatrix(invertMatrix(degreesPerPixel), planeX * RADIAN_DEG, planeY * RADIAN_DEG);
    return [referencePx[0] + dx, referencePx[1] + dy];
  }

  /** Degrees east and north for a step of one pixel from here. */
  scaleAt(x: number, y: number): Matrix {
    return this.#scale(x, y, triadAt(...this.toSky(x, y)));
  }

  #scale(x: number, y: number, { east, north }: Triad): Matrix {
    const stepPx = 0.05;
    const derivative = (dx: number, dy: number): Vector => {
      const [ahead, behind] = [this.#toVector(x + dx, y + dy), this.#toVector(x - dx, y - dy)];
      const factor = RADIAN_DEG / (2 * stepPx);
      return [(ahead[0] - behind[0]) * factor, (ahead[1] - behind[1]) * factor, (ahead[2] - behind[2]) * factor];
    };
    const [alongX, alongY] = [derivative(stepPx, 0), derivative(0, stepPx)];
    return [dot(alongX, east), dot(alongY, east), dot(alongX, north), dot(alongY, north)];
  }

  #toVector(x: number, y: number): Vector {
    const { projection, slant, degreesPerPixel, referencePx } = this.#parameters;
    const [planeX, planeY] = applyMatrix(degreesPerPixel, x - referencePx[0], y - referencePx[1]);
    return carry(
      PROJECTIONS[projection].toSphere(planeX / RADIAN_DEG, planeY / RADIAN_DEG, slant),
      this.#native,
      this.#celestial,
    );
  }
}
