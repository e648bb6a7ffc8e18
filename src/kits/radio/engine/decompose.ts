// Chooses and fits the components of a group of peaks. Here the beam is the unit circle and values are in sigmas.
import {
  type Fit,
  type FitLimits,
  type Fitted,
  fitGaussians,
  type Guess,
  highestResidual,
  type Samples,
} from '../../../numerics/gaussian-fit.js';
import { type Covariance, determinant, toAxes } from '../../../numerics/geometry.js';
import { relativeErrors } from './uncertainty.js';

export const POINT: Covariance = { xx: 1, xy: 0, yy: 1 };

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
  /** Too faint to keep once the others were fitted. */
  dropped: Fitted[];
}

const MOST_EXTRA_COMPONENTS = 4;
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
  for (let extra = 0; extra < MOST_EXTRA_COMPONENTS; extra++) {
    const missing = highestResidual(problem.samples, problem.detectionSigma, LEAST_RESIDUAL_SHARE);
    const trial = missing && fit([...best.components, { ...missing, shape: POINT, freeShape: true }]);
    if (!trial || gain(best, trial, problem) < problem.detectionSigma ** 2 / 2) break;
    best = trial;
  }

  const dropped: Fitted[] = [];
  while (best.components.length > 1) {
    const faintest = best.components.reduce((a, b) => (significance(b) < significance(a) ? b : a));
    if (significance(faintest) >= problem.islandSigma) break;
    dropped.push(faintest);
    best = fit(best.components.filter((component) => component !== faintest));
  }

  // One at a time, because fixing one shape of a blend can show that its neighbour's is significant after all.
  for (;;) {
    const doubtful = best.components.filter((component) => component.freeShape && !isResolved(component, problem));
    if (doubtful.length === 0) break;
    const smallest = doubtful.reduce((a, b) => (determinant(b.shape) < determinant(a.shape) ? b : a));
    best = fit(
      best.components.map((component) =>
        component === smallest ? { ...component, shape: POINT, freeShape: false } : component,
      ),
    );
  }

  for (let index = best.components.length - 1; index >= 0; index--) {
    const pair = asPair(best.components[index], problem);
    const trial = pair && fit([...best.components.slice(0, index), ...pair, ...best.components.slice(index + 1)]);
    const bothDetected = trial?.components
      .slice(index, index + 2)
      .every(({ amplitude }) => amplitude >= problem.detectionSigma);
    if (trial && bothDetected && gain(best, trial, problem) > PAIR_CHI_SQUARED) best = trial;
  }
  return { components: best.components, dropped };
}

/** The fall in chi-squared. Correlated noise has about one independent sample in 2/3 of a beam at these scales. */
function gain(before: Fit, after: Fit, { pixelsPerBeam }: Problem): number {
  return (before.chiSquared - after.chiSquared) / Math.max(1, (2 / 3) * pixelsPerBeam);
}

/** A broad component is significant at a lower peak. */
function significance({ amplitude, shape }: Guess): number {
  return amplitude * Math.max(1, determinant(shape) ** 0.25);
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
  const errors = relativeErrors(component.amplitude / crowding(component, pixelsPerBeam).amplitude, [1, 1]);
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
