import { groupBy } from '../../../../core/group.js';
import { DisjointSets } from '../../../../numerics/disjoint-sets.js';
import { gaussianBox, heightAt, squaredSigmas } from '../../../../numerics/geometry.js';
import { gaussianArea, HALF_POWER_SQUARED_SIGMAS } from '../../model/beam.js';
import type { Component } from '../fit/group.js';
import type { Survey } from '../survey.js';

/** Components that belong together, and the single Gaussian that stands for them. */
export interface Source {
  parts: Component[];
  whole: Component;
  /** The highest point of their sum, among their centres. */
  summit: { x: number; y: number; amplitude: number };
}

const SAMPLES_BETWEEN = 16;
/** Components further apart than this always have a deep valley between them. */
const REACH_SIGMAS = 2.5;
/** On a source larger than this, a point is more likely a chance neighbour than a part, unless it is at the centre. */
const LARGEST_HOST_BEAMS = 25;

/** Emission joins two peaks when it dips by less than this share between them, or by no more than noise could make it. */
const SHALLOW_DIP = 0.25;
const NOISE_DIP_SIGMAS = 3;

/** Their sum at the lower of the two centres, and at its lowest between them. */
function profileBetween(a: Component, b: Component): { summit: number; valley: number } {
  const along = Array.from({ length: SAMPLES_BETWEEN + 1 }, (_, step) => {
    const share = step / SAMPLES_BETWEEN;
    return heightAt([a, b], a.x + share * (b.x - a.x), a.y + share * (b.y - a.y));
  });
  return { summit: Math.min(along[0], along[SAMPLES_BETWEEN]), valley: Math.min(...along) };
}

function overlapAtHalfPower(a: Component, b: Component): boolean {
  const reach = (from: Component, to: Component): number =>
    Math.sqrt(HALF_POWER_SQUARED_SIGMAS / squaredSigmas(from, to.x, to.y));
  return reach(a, b) + reach(b, a) >= 1;
}

/**
 * Two points are always two sources. Otherwise the compact profile joins what only describes one lump that is not
 * quite Gaussian, and the continuum profile also what emission joins, as it does the lobes of a galaxy.
 */
function belongTogether(a: Component, b: Component, { profile, beam }: Survey): boolean {
  if (!a.resolved && !b.resolved) return false;
  const [host, other] = a.resolved ? [a, b] : [b, a];
  const isOffCentre = squaredSigmas(other, host.x, host.y) > 4 * HALF_POWER_SQUARED_SIGMAS;
  if (!other.resolved && isOffCentre && gaussianArea(host.shape) > LARGEST_HOST_BEAMS * gaussianArea(beam))
    return false;
  const { summit, valley } = profileBetween(a, b);
  if (profile === 'compact') return summit - valley < a.rms && overlapAtHalfPower(a, b);
  const deepestDip = Math.max(SHALLOW_DIP * summit, Math.min(NOISE_DIP_SIGMAS * a.rms, summit / 2));
  return summit - valley <= deepestDip && (other.resolved || overlapAtHalfPower(a, b));
}

/** Groups an island's components into sources. */
export function associate(components: Component[], survey: Survey): Source[] {
  if (components.length === 1) return [toSource(components)];
  const sets = new DisjointSets(components.length);
  const fromLeft = components
    .map((component, index) => ({ index, ...gaussianBox(component, REACH_SIGMAS) }))
    .sort((a, b) => a.x0 - b.x0);
  for (const [place, { index, x1, y0, y1 }] of fromLeft.entries()) {
    for (let next = place + 1; next < fromLeft.length && fromLeft[next].x0 <= x1; next++) {
      const other = fromLeft[next];
      if (other.y0 <= y1 && y0 <= other.y1 && belongTogether(components[index], components[other.index], survey))
        sets.join(index, other.index);
    }
  }
  const groups = groupBy([...components.keys()], (index) => sets.find(index));
  return [...groups.values()].map((indexes) => toSource(indexes.map((index) => components[index])));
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
  const heights = parts.map((part) => ({ x: part.x, y: part.y, amplitude: heightAt(parts, part.x, part.y) }));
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
