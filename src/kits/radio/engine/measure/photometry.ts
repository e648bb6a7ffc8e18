// Fluxes of sources whose positions and shapes are given: a linear fit, in which overlapping ones share their pixels.
import {
  addShapes,
  type Box,
  boxArea,
  boxesMeet,
  type Covariance,
  determinant,
  type Gaussian,
  gaussianBox,
  intersectBoxes,
  onLattice,
} from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';
import { cellsCovering } from '../../../../numerics/mesh.js';
import {
  addGaussians,
  createPlane,
  cropPlane,
  GAUSSIAN_REACH_SIGMAS,
  nearestValue,
  type Plane,
  subtractPlane,
  sumProducts,
} from '../../../../numerics/plane.js';
import { readWindow, toLattice } from '../../formats/raster.js';
import { gaussianArea } from '../../model/beam.js';
import { isFittable } from '../fit/fit-island.js';
import { type NoiseMap, noiseReader } from '../noise/noise-map.js';
import type { Survey } from '../survey.js';

/** How a source of 1 Jy looks in the image. */
export type Template = Gaussian;

export interface Flux {
  fluxJy: number;
  errorJy: number;
  rms: number;
  /** Set when an earlier template is too alike, and already holds this flux. */
  twin?: Flux;
}

/** Beyond this, a template's square has under 0.2% of its weight. */
const REACH_SIGMAS = 2.5;
export const MOST_PHOTOMETRY_PIXELS = 1 << 20;
/** With less of its weight on valid pixels, a flux would be an extrapolation. */
const LEAST_COVERAGE = 0.2;
/** Templates this alike, as points a sixth of a beam apart are, cannot be told apart. Each gets the flux of both. */
const SAME_CORRELATION = 0.98;
const MOST_SWEEPS = 500;
const UNMEASURED: Flux = { fluxJy: Number.NaN, errorJy: Number.NaN, rms: Number.NaN };

export function photometryStepPx(window: Box): number {
  return Math.ceil(Math.sqrt(boxArea(window) / MOST_PHOTOMETRY_PIXELS));
}

/** Fits each group of templates to the pixels of the window. */
export function measureFluxes(groups: readonly Template[][], window: Box, survey: Survey, noise: NoiseMap): Flux[][] {
  const step = photometryStepPx(window);
  const box = cellsCovering(window, step);
  const isSubPixel = !isFittable(survey.beam);
  const sampled = (part: Gaussian): Gaussian =>
    onLattice(isSubPixel ? { ...part, x: Math.round(part.x), y: Math.round(part.y) } : part, step);
  const beam = sampled({ amplitude: 1, x: 0, y: 0, shape: survey.beam }).shape;
  return withScratch(() => {
    const { background, rms } = noiseReader(noise, box, step)(box);
    const excess = subtractPlane(readWindow(toLattice(survey.raster, step), box), background);
    return groups.map((templates) => fitTemplates(templates.map(sampled), excess, rms, beam));
  });
}

/** One template's row of the normal equations, summed over its own box. */
interface Term {
  template: Template;
  box: Box;
  /** Beyond this it adds nothing to another's box. */
  wings: Box;
  square: number;
  projection: number;
  overlaps: { other: Term; product: number }[];
  fluxJy: number;
  /** The earlier term that stands for this one. */
  twin?: Term;
}

function draw(template: Template, box: Box): Plane {
  return addGaussians(createPlane(box, 0), [template]);
}

function toTerm(template: Template, excess: Plane): Term | undefined {
  const within = (sigmas: number): Box => intersectBoxes(excess.box, gaussianBox(template, sigmas));
  const box = within(REACH_SIGMAS);
  if (boxArea(box) === 0) return undefined;
  const [drawn, data] = [draw(template, box), cropPlane(excess, box)];
  const square = sumProducts(drawn, drawn, data);
  if (!(square > LEAST_COVERAGE * sumProducts(drawn, drawn, drawn))) return undefined;
  const projection = sumProducts(drawn, data, data);
  return { template, box, wings: within(GAUSSIAN_REACH_SIGMAS), square, projection, overlaps: [], fluxJy: 0 };
}

function fitTemplates(templates: readonly Template[], excess: Plane, rms: Plane, beam: Covariance): Flux[] {
  const terms = templates.map((template) => withScratch(() => toTerm(template, excess)));
  const overlapsOf = (term: Term, others: readonly Term[]): Term['overlaps'] =>
    others
      .filter(({ wings }) => boxesMeet(term.box, wings))
      .map((other) => {
        const box = intersectBoxes(term.box, other.wings);
        return {
          other,
          product: withScratch(() =>
            sumProducts(draw(term.template, box), draw(other.template, box), cropPlane(excess, box)),
          ),
        };
      });

  const distinct: Term[] = [];
  for (const term of terms) {
    if (!term) continue;
    term.overlaps = overlapsOf(term, distinct);
    term.twin = term.overlaps.find(
      ({ other, product }) => product > SAME_CORRELATION * Math.sqrt(term.square * other.square),
    )?.other;
    if (!term.twin) distinct.push(term);
  }
  for (const [index, term] of distinct.entries()) term.overlaps.push(...overlapsOf(term, distinct.slice(index + 1)));
  solve(distinct);
  const fluxes = new Map(distinct.map((term) => [term, toFlux(term, rms, beam)]));
  return terms.map((term) => {
    const flux = (term && fluxes.get(term.twin ?? term)) ?? UNMEASURED;
    return term?.twin ? { ...flux, twin: flux } : flux;
  });
}

/** Gauss-Seidel, since a source overlaps few others. */
function solve(terms: readonly Term[]): void {
  for (let sweep = 0, settled = false; !settled && sweep < MOST_SWEEPS; sweep++) {
    settled = true;
    for (const term of terms) {
      const fluxJy =
        term.overlaps.reduce((rest, { other, product }) => rest - product * other.fluxJy, term.projection) /
        term.square;
      settled &&= Math.abs(fluxJy - term.fluxJy) <= 1e-6 * Math.abs(fluxJy);
      term.fluxJy = fluxJy;
    }
  }
}

function toFlux({ template: { x, y, shape }, square, overlaps, fluxJy }: Term, noise: Plane, beam: Covariance): Flux {
  const rms = nearestValue(noise, x, y);
  // How many pixels of correlated noise count as one, when weighted by this shape.
  const correlated = gaussianArea(beam) * Math.sqrt(determinant(shape) / determinant(addShapes(shape, beam, 1 / 2)));
  const shared = overlaps.reduce((most, { other, product }) => Math.max(most, product ** 2 / other.square), 0);
  const unshared = Math.max(square - shared, (1 - SAME_CORRELATION ** 2) * square);
  return { fluxJy, errorJy: rms * Math.sqrt(Math.max(1, correlated) / unshared), rms };
}
