import { toAnglesRad, toVector, type Vector } from './sphere.js';

type Slant = readonly [xi: number, eta: number];

/** Between the plane, in radians, and the native sphere. A point that has no counterpart gives NaN. */
interface Projection {
  /** Whether the reference point is the native pole. Otherwise it lies on the native equator. */
  zenithal: boolean;
  toSphere(x: number, y: number, slant: Slant): Vector;
  toPlane(v: Vector, slant: Slant): [number, number];
}

const NOWHERE: [number, number] = [Number.NaN, Number.NaN];

function zenithal(radiusOf: (zenithRad: number) => number, zenithOf: (radius: number) => number): Projection {
  return {
    zenithal: true,
    toSphere: (x, y) => toVector(Math.atan2(x, -y), Math.PI / 2 - zenithOf(Math.sqrt(x * x + y * y))),
    toPlane(v) {
      const [phi, theta] = toAnglesRad(v);
      const radius = radiusOf(Math.PI / 2 - theta);
      return radius < 0 ? NOWHERE : [radius * Math.sin(phi), -radius * Math.cos(phi)];
    },
  };
}

/** The orthographic projection, slanted for arrays whose baselines do not face the source. NCP is one such slant. */
const orthographic: Projection = {
  zenithal: true,
  toSphere(x, y, [xi, eta]) {
    const squared = x * x + y * y;
    const linear = 1 + x * xi + y * eta;
    // The depth below the tangent plane: the root of a quadratic, in the form that stays exact near 0.
    const depth = squared / (linear + Math.sqrt(linear * linear - (1 + xi * xi + eta * eta) * squared));
    return [eta * depth - y, x - xi * depth, 1 - depth];
  },
  toPlane: ([a, b, c], [xi, eta]) => (c + xi * b - eta * a < 0 ? NOWHERE : [b + xi * (1 - c), eta * (1 - c) - a]),
};

const hammerAitoff: Projection = {
  zenithal: false,
  toSphere(x, y) {
    const squared = 1 - (x / 4) ** 2 - (y / 2) ** 2;
    const z = squared < 0.5 ? Number.NaN : Math.sqrt(squared);
    return toVector(2 * Math.atan2((z * x) / 2, 2 * squared - 1), Math.asin(y * z));
  },
  toPlane(v) {
    const [phi, theta] = toAnglesRad(v);
    const gamma = Math.sqrt(2 / (1 + Math.cos(theta) * Math.cos(phi / 2)));
    return [2 * gamma * Math.cos(theta) * Math.sin(phi / 2), gamma * Math.sin(theta)];
  },
};

export const PROJECTIONS = {
  SIN: orthographic,
  TAN: zenithal(Math.tan, Math.atan),
  ARC: zenithal(
    (zenith) => zenith,
    (radius) => (radius > Math.PI ? Number.NaN : radius),
  ),
  STG: zenithal(
    (zenith) => 2 * Math.tan(zenith / 2),
    (radius) => 2 * Math.atan(radius / 2),
  ),
  ZEA: zenithal(
    (zenith) => 2 * Math.sin(zenith / 2),
    (radius) => 2 * Math.asin(radius / 2),
  ),
  CAR: {
    zenithal: false,
    toSphere: (x, y) => toVector(x, Math.abs(y) > Math.PI / 2 ? Number.NaN : y),
    toPlane: toAnglesRad,
  },
  AIT: hammerAitoff,
} satisfies Record<string, Projection>;

export type ProjectionCode = keyof typeof PROJECTIONS;

export function isProjection(code: string): code is ProjectionCode {
  return Object.hasOwn(PROJECTIONS, code);
}
