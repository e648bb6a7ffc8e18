// Fluxes of sources whose positions and shapes are given: a linear fit, in which overlapping ones share their pixels.
import {
  addShapes,
  type Box,
  boxArea,
  type Covariance,
  determinant,
  encloseBoxes,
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
export type Template = readonly Gaussian[];

export interface Flux {
  fluxJy: number;
  errorJy: number;
  rms: number;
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
    return groups.map((templates) =>
      fitTemplates(
        templates.map((parts) => parts.map(sampled)),
        excess,
        rms,
        beam,
      ),
    );
  });
}

/** One template's row of the normal equations. */
interface Term {
  parts: Template;
  box: Box;
  square: number;
  projection: number;
  overlaps: { other: Term; product: number }[];
  fluxJy: number;
  /** The earlier term that stands for this one. */
  twin?: Term;
}

function fitTemplates(templates: readonly Template[], excess: Plane, rms: Plane, beam: Covariance): Flux[] {
  const draw = (parts: Template, box: Box): Plane => addGaussians(createPlane(box, 0), parts);
  const terms = templates.map((parts): Term | undefined => {
    const box = intersectBoxes(excess.box, parts.map((part) => gaussianBox(part, REACH_SIGMAS)).reduce(encloseBoxes));
    if (boxArea(box) === 0) return undefined;
    return withScratch(() => {
      const [template, data] = [draw(parts, box), cropPlane(excess, box)];
      const square = sumProducts(template, template, data);
      if (!(square > LEAST_COVERAGE * sumProducts(template, template, template))) return undefined;
      return { parts, box, square, projection: sumProducts(template, data, data), overlaps: [], fluxJy: 0 };
    });
  });

  const distinct: Term[] = [];
  for (const term of terms) {
    if (!term) continue;
    for (const other of distinct) {
      const box = intersectBoxes(term.box, other.box);
      if (boxArea(box) === 0) continue;
      const product = withScratch(() =>
        sumProducts(draw(term.parts, box), draw(other.parts, box), cropPlane(excess, box)),
      );
      term.overlaps.push({ other, product });
      if (product > SAME_CORRELATION * Math.sqrt(term.square * other.square)) term.twin ??= other;
    }
    if (term.twin) continue;
    for (const { other, product } of term.overlaps) other.overlaps.push({ other: term, product });
    distinct.push(term);
  }
  solve(distinct);
  return terms.map((term) => (term ? toFlux(term.twin ?? term, rms, beam) : UNMEASURED));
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

function toFlux({ parts, square, overlaps, fluxJy }: Term, noise: Plane, beam: Covariance): Flux {
  const { x, y, shape } = parts.reduce((a, b) =>
    b.amplitude * gaussianArea(b.shape) > a.amplitude * gaussianArea(a.shape) ? b : a,
  );
  const rms = nearestValue(noise, x, y);
  // How many pixels of correlated noise count as one, when weighted by this shape.
  const correlated = gaussianArea(beam) * Math.sqrt(determinant(shape) / determinant(addShapes(shape, beam, 1 / 2)));
  const shared = overlaps.reduce((most, { other, product }) => Math.max(most, product ** 2 / other.square), 0);
  return { fluxJy, errorJy: rms * Math.sqrt(Math.max(1, correlated) / (square - shared)), rms };
}
