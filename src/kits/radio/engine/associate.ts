import { DisjointSets } from '../../../numerics/disjoint-sets.js';
import { type Gaussian, invert, quadraticForm } from '../../../numerics/geometry.js';
import { gaussianArea } from '../model/beam.js';
import type { Component } from './group.js';

/** Components that are one peak of the image, and the single Gaussian that stands for them. */
export interface Source {
  parts: Component[];
  whole: Component;
  /** The highest point of their sum, among their centres. */
  summit: { x: number; y: number; amplitude: number };
}

/** A Gaussian is above half its peak within this squared number of sigmas. */
const HALF_POWER = 2 * Math.LN2;
const SAMPLES_BETWEEN = 8;

function squaredSigmas({ x, y, shape }: Gaussian, atX: number, atY: number): number {
  return quadraticForm(invert(shape), atX - x, atY - y);
}

function sumAt(parts: readonly Gaussian[], x: number, y: number): number {
  return parts.reduce((sum, part) => sum + part.amplitude * Math.exp(-squaredSigmas(part, x, y) / 2), 0);
}

/** Whether two components only describe one lump that is not quite Gaussian. Two points are always two sources. */
function areOneLump(a: Component, b: Component): boolean {
  if (!a.resolved && !b.resolved) return false;
  const reach = Math.sqrt(HALF_POWER / squaredSigmas(a, b.x, b.y)) + Math.sqrt(HALF_POWER / squaredSigmas(b, a.x, a.y));
  if (reach < 1) return false;
  const along = Array.from({ length: SAMPLES_BETWEEN + 1 }, (_, step) => {
    const share = step / SAMPLES_BETWEEN;
    return sumAt([a, b], a.x + share * (b.x - a.x), a.y + share * (b.y - a.y));
  });
  const dip = Math.min(along[0], along[SAMPLES_BETWEEN]) - Math.min(...along);
  return dip < a.rms;
}

/** Groups components that were fitted together into sources. */
export function associate(components: readonly Component[]): Source[] {
  const sets = new DisjointSets(components.length);
  for (const [index, component] of components.entries()) {
    for (let other = 0; other < index; other++) if (areOneLump(component, components[other])) sets.join(index, other);
  }
  const roots = [...components.keys()].filter((index) => sets.find(index) === index);
  return roots.map((root) => toSource(components.filter((_, index) => sets.find(index) === root)));
}

function toSource(parts: Component[]): Source {
  if (parts.length === 1) return { parts, whole: parts[0], summit: parts[0] };
  const volumes = parts.map(({ amplitude, shape }) => amplitude * gaussianArea(shape));
  const volume = volumes.reduce((sum, each) => sum + each);
  const mean = (quantity: (part: Component) => number): number =>
    parts.reduce((sum, part, index) => sum + volumes[index] * quantity(part), 0) / volume;
  const [x, y] = [mean((part) => part.x), mean((part) => part.y)];
  const shape = {
    xx: mean((part) => part.shape.xx + (part.x - x) ** 2),
    xy: mean((part) => part.shape.xy + (part.x - x) * (part.y - y)),
    yy: mean((part) => part.shape.yy + (part.y - y) ** 2),
  };
  const heights = parts.map((part) => ({ x: part.x, y: part.y, amplitude: sumAt(parts, part.x, part.y) }));
  return {
    parts,
    // The parts can trade flux among themselves without changing their sum, so their crowding does not carry over.
    whole: {
      x,
      y,
      shape,
      amplitude: volume / gaussianArea(shape),
      resolved: true,
      rms: mean((part) => part.rms),
      crowding: { amplitude: 1, position: 1 },
    },
    summit: heights.reduce((a, b) => (b.amplitude > a.amplitude ? b : a)),
  };
}
