// Chooses and fits the components of a group of peaks. Here the beam is the unit circle and values are in sigmas.
import {
  type Fit,
  type FitLimits,
  type Fitted,
  fitGaussians,
  type Guess,
  highestResidual,
  type Samples,
  spreadResidual,
} from '../../../../numerics/gaussian-fit.js';
import { type Covariance, determinant, toAxes } from '../../../../numerics/geometry.js';
import { relativeErrors } from './uncertainty.js';

const POINT: Covariance = { xx: 1, xy: 0, yy: 1 };

export interface Problem {
  samples: Samples;
  limits: FitLimits;
  pixelsPerBeam: number;
  detectionSigma: number;
  islandSigma: number;
}

/** How much neighbours, edges and blanks widen a component's errors, beyond those of one that stands alone. */
export interface Crowding {
  amplitude: number;
  position: number;
}

export interface Decomposition {
  components: Fitted[];
  /** Not significant once the others were fitted. */
  dropped: Fitted[];
  /** Where one more component would have gone. */
  unfitted: Guess[];
}

const MOST_EXTRA_COMPONENTS = 4;
/** Beyond this, as for points a quarter of a beam apart, rounding decides how two components share their flux. */
const MOST_CROWDING = { fixed: 30, free: 200 };
const LEAST_HALO_BEAMS = 10;
const HOPELESS_SIGMAS = 1;
/** A real beam is only Gaussian to a few percent, so a smaller residual beside a bright source is not another source. */
const LEAST_RESIDUAL_SHARE = 0.05;
/** Noise makes 0.6% of point sources this much larger than the beam. */
const LARGER_SIGMAS = 2.5;
/** And gives 0.1% a shape this far from the beam's in any way: chi-squared with three degrees of freedom. */
const MISSHAPEN_CHI_SQUARED = 16.3;
/** Two points and one ellipse have equally many parameters. The points must fit better by this, in independent samples. */
const PAIR_CHI_SQUARED = 4;
/** Further apart than this, in beam sigmas from their middle, two points have a saddle between them. */
const WIDEST_PAIR = 2.2;

export function decompose(problem: Problem, guesses: readonly Guess[]): Decomposition {
  const fit = (components: readonly Guess[]): Fit => fitGaussians(problem.samples, components, problem.limits);
  let best = fit(guesses);
  let missing = missingComponent(problem);
  for (let extra = 0; missing && extra < MOST_EXTRA_COMPONENTS; extra++) {
    const trial = fit([...best.components, missing]);
    const isBetter = gain(best, trial, problem) >= problem.detectionSigma ** 2 / 2;
    if (isBetter) best = trial;
    missing = isBetter ? missingComponent(problem) : undefined;
  }

  const dropped: Fitted[] = [];
  best = simplify(best, problem, dropped);

  for (let index = best.components.length - 1; index >= 0; index--) {
    const pair = asPair(best.components[index], problem);
    const trial = pair && fit([...best.components.slice(0, index), ...pair, ...best.components.slice(index + 1)]);
    if (!trial || gain(best, trial, problem) <= PAIR_CHI_SQUARED) continue;
    const needed = (other: number): number =>
      other === index || other === index + 1 ? problem.detectionSigma : problem.islandSigma;
    if (trial.components.every((component, other) => significance(component, problem) >= needed(other))) best = trial;
  }
  return { components: best.components, dropped, unfitted: missing ? [missing] : [] };
}

/** What the last fit's residual asks for: a peak, or else a halo that is only significant as a whole. */
function missingComponent({ samples, detectionSigma, pixelsPerBeam }: Problem): Guess | undefined {
  const peak = highestResidual(samples, detectionSigma, LEAST_RESIDUAL_SHARE);
  if (peak) return { amplitude: peak.amplitude, x: peak.x, y: peak.y, shape: POINT, freeShape: true };
  if (samples.padded < LEAST_HALO_BEAMS * pixelsPerBeam) return undefined;
  const { sigmas, ...halo } = spreadResidual(samples);
  return sigmas > detectionSigma * Math.sqrt(pixelsPerBeam) ? { ...halo, freeShape: true } : undefined;
}

/**
 * Takes away, one at a time, what the data do not support: a component, or its freedom of shape. Each step sharpens
 * the errors of the others, which may then turn out to be significant.
 */
function simplify(start: Fit, problem: Problem, dropped: Fitted[]): Fit {
  let best = start;
  while (best.components.length > 0) {
    const { components } = best;
    const weakest = components.reduce((a, b) => (significance(b, problem) < significance(a, problem) ? b : a));
    const doubtful = components.filter((component) => component.freeShape && !isResolved(component, problem));
    // While shapes are in doubt, errors are too wide to judge by. And a lone component was detected as an island.
    const needed =
      doubtful.length > 0 || components.length === 1
        ? HOPELESS_SIGMAS
        : (problem.islandSigma + problem.detectionSigma) / 2;
    let next: Guess[];
    if (significance(weakest, problem) < needed && (components.length > 1 || doubtful.length === 0)) {
      dropped.push(weakest);
      next = components
        .filter((component) => component !== weakest)
        .map((component) => ({ ...component, freeShape: true }));
    } else if (doubtful.length > 0) {
      const smallest = doubtful.reduce((a, b) => (determinant(b.shape) < determinant(a.shape) ? b : a));
      next = components.map((component) =>
        component === smallest ? { ...component, shape: POINT, freeShape: false } : component,
      );
    } else {
      break;
    }
    best = fitGaussians(problem.samples, next, problem.limits);
  }
  return best;
}

/** The fall in chi-squared. Correlated noise has about one independent sample in 2/3 of a beam at these scales. */
function gain(before: Fit, after: Fit, { pixelsPerBeam }: Problem): number {
  return (before.chiSquared - after.chiSquared) / Math.max(1, (2 / 3) * pixelsPerBeam);
}

/** A broad component is significant at a lower peak. One that the samples hardly constrain is not, however bright. */
function significance(component: Fitted, { pixelsPerBeam }: Problem): number {
  const { amplitude, shape } = component;
  const widening = crowding(component, pixelsPerBeam).amplitude;
  if (widening > (component.freeShape ? MOST_CROWDING.free : MOST_CROWDING.fixed)) return 0;
  return (amplitude * Math.max(1, determinant(shape) ** 0.25)) / widening;
}

/** `localRms` is the noise at the component, in the units of the fit. */
export function crowding(component: Fitted, pixelsPerBeam: number, localRms = 1): Crowding {
  const { amplitude, shape, freeShape, amplitudeVariance, positionVariance } = component;
  // The variance of a lone amplitude in independent pixels: one over the sum of the squared profile.
  const alone = (2 * localRms ** 2) / (pixelsPerBeam * Math.sqrt(determinant(shape)));
  return {
    amplitude: Math.sqrt(Math.max(1, amplitudeVariance / (freeShape ? 2 * alone : alone))),
    position: Math.sqrt(Math.max(1, (positionVariance * amplitude ** 2) / (2 * (shape.xx + shape.yy) * alone))),
  };
}

function isResolved(component: Fitted, { pixelsPerBeam }: Problem): boolean {
  const { majorVariance, minorVariance } = toAxes(component.shape);
  // Were it a point, it would have to be brighter to stand out as much. Noise can widen a point twofold.
  const asPoint = component.amplitude * Math.max(1, ((majorVariance * minorVariance) / 4) ** 0.25);
  const errors = relativeErrors(asPoint / crowding(component, pixelsPerBeam).amplitude, [1, 1]);
  const larger = Math.log(majorVariance * minorVariance) / 2 / errors.area;
  const longer = Math.log(majorVariance / minorVariance) / 2 / errors.elongation;
  return larger > LARGER_SIGMAS || larger ** 2 + longer ** 2 > MISSHAPEN_CHI_SQUARED;
}

/** The two points that would look like this component, if it is long in one direction only and bright enough for two. */
function asPair({ amplitude, x, y, shape, freeShape }: Fitted, { detectionSigma }: Problem): Guess[] | undefined {
  const { majorVariance, minorVariance, angleRad } = toAxes(shape);
  const offset = Math.sqrt(majorVariance - 1);
  const each = (amplitude * Math.sqrt(determinant(shape))) / 2;
  if (!freeShape || !(offset < WIDEST_PAIR) || minorVariance > 1.5 || each < detectionSigma) return undefined;
  const [dx, dy] = [offset * Math.cos(angleRad), offset * Math.sin(angleRad)];
  return [-1, 1].map((side) => ({
    amplitude: each,
    x: x + side * dx,
    y: y + side * dy,
    shape: POINT,
    freeShape: false,
  }));
}
