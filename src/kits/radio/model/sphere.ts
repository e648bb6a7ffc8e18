export const RADIAN_DEG = 180 / Math.PI;

export type Vector = readonly [number, number, number];

/** A direction with the east and north that go with it. */
export interface Triad {
  centre: Vector;
  east: Vector;
  north: Vector;
}

export function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vector, b: Vector): Vector {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function toVector(longitudeRad: number, latitudeRad: number): Vector {
  const cos = Math.cos(latitudeRad);
  return [cos * Math.cos(longitudeRad), cos * Math.sin(longitudeRad), Math.sin(latitudeRad)];
}

/** Longitude from -pi to pi, and latitude. */
export function toAnglesRad(v: Vector): [number, number] {
  return [Math.atan2(v[1], v[0]), Math.atan2(v[2], Math.sqrt(v[0] * v[0] + v[1] * v[1]))];
}

export function triadAt(longitudeDeg: number, latitudeDeg: number): Triad {
  const longitudeRad = longitudeDeg / RADIAN_DEG;
  const centre = toVector(longitudeRad, latitudeDeg / RADIAN_DEG);
  const east: Vector = [-Math.sin(longitudeRad), Math.cos(longitudeRad), 0];
  return { centre, east, north: cross(centre, east) };
}

/** Turns a vector by the rotation that takes one triad to the other. */
export function carry(v: Vector, from: Triad, to: Triad): Vector {
  const [c, e, n] = [dot(v, from.centre), dot(v, from.east), dot(v, from.north)];
  const along = (axis: number): number => c * to.centre[axis] + e * to.east[axis] + n * to.north[axis];
  return [along(0), along(1), along(2)];
}

// The Hipparcos definition: each system's pole in the other's coordinates.
const GALACTIC_POLE_IN_ICRS = triadAt(192.85948, 27.12825);
const GALACTIC_POLE = triadAt(122.93192 + 180, 90);

export function galacticToIcrs(v: Vector): Vector {
  return carry(v, GALACTIC_POLE, GALACTIC_POLE_IN_ICRS);
}
