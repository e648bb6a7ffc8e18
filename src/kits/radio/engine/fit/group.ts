import { type FitLimits, fitGaussians, type Guess, gatherSamples } from '../../../../numerics/gaussian-fit.js';
import {
  applyMatrix,
  type Gaussian,
  growBox,
  invertMatrix,
  type Matrix,
  transform,
  whitening,
} from '../../../../numerics/geometry.js';
import { withScratch } from '../../../../numerics/memory.js';

import { columnOf, nearestValue, rowOf } from '../../../../numerics/plane.js';
import type { Basin } from '../../../../numerics/watershed.js';
import { gaussianArea } from '../../model/beam.js';
import type { Survey } from '../survey.js';
import { type Crowding, crowding, decompose, type Problem } from './decompose.js';
import type { Patch } from './patch.js';
import { choosePixels } from './sampling.js';

/** A Gaussian in pixels and Jy/beam. */
export interface Component extends Gaussian {
  resolved: boolean;
  rms: number;
  crowding: Crowding;
}

/** A fit that was thrown away, or one that the limits on work left undone. */
export interface Remark {
  outcome: 'rejected' | 'deferred';
  x: number;
  y: number;
  reason: string;
}

export interface GroupFit {
  components: Component[];
  remarks: Remark[];
}

export function joinFits(fits: readonly GroupFit[]): GroupFit {
  return { components: fits.flatMap(({ components }) => components), remarks: fits.flatMap(({ remarks }) => remarks) };
}

/** Half the beam's width. Real beams are not always what the header says. */
const LEAST_VARIANCE = 0.25;

/** Peaks that are fitted together. Converts between the patch and the frame of the fit, in which the beam is round. */
export class Group {
  readonly #basins: readonly Basin[];
  readonly #patch: Patch;
  readonly #survey: Survey;
  readonly #toBeams: Matrix;
  readonly #toPixels: Matrix;
  readonly #originX: number;
  readonly #originY: number;
  readonly #sigma: number;

  constructor(basins: readonly Basin[], patch: Patch, survey: Survey) {
    this.#basins = basins;
    this.#patch = patch;
    this.#survey = survey;
    this.#toBeams = whitening(survey.beam);
    this.#toPixels = invertMatrix(this.#toBeams);
    this.#originX = columnOf(patch.excess, basins[0].peak);
    this.#originY = rowOf(patch.excess, basins[0].peak);
    this.#sigma = basins.reduce((least, { peak }) => Math.min(least, patch.rms.data[peak]), Infinity);
  }

  /** Improves the Gaussians without changing their number. */
  refine(gaussians: readonly Gaussian[]): Gaussian[] {
    return withScratch(() => {
      const { samples, limits } = this.#problem();
      return fitGaussians(samples, this.#toGuesses(gaussians), limits).components.map((fitted) =>
        this.#toPatch(fitted),
      );
    });
  }

  /** Chooses the components that the data support, starting from these. */
  solve(gaussians: readonly Gaussian[]): GroupFit {
    const { beam } = this.#survey;
    const { components, dropped, unfitted } = withScratch(() => decompose(this.#problem(), this.#toGuesses(gaussians)));
    return {
      components: components.map((fitted) => {
        const { amplitude, x, y, shape } = this.#toPatch(fitted);
        const resolved = fitted.freeShape;
        // A supplied map may be blank just here.
        const rms = nearestValue(this.#patch.rms, x, y) || this.#sigma;
        return {
          amplitude,
          x,
          y,
          shape: resolved ? shape : beam,
          resolved,
          rms,
          crowding: crowding(fitted, gaussianArea(beam), rms / this.#sigma),
        };
      }),
      remarks: [
        ...dropped.map((fitted) => this.#remark('rejected', fitted, 'its fitted peak is not significant')),
        ...unfitted.map((guess) =>
          this.#remark('deferred', guess, 'emission is left here, but its peaks have all the Gaussians allowed'),
        ),
      ],
    };
  }

  #remark(outcome: Remark['outcome'], gaussian: Gaussian, reason: string): Remark {
    const { x, y } = this.#toPatch(gaussian);
    return { outcome, x, y, reason };
  }

  #problem(): Problem {
    const { excess, rms } = this.#patch;
    const { beam, detectionSigma, islandSigma } = this.#survey;
    const { pixels, spacings } = choosePixels(this.#basins, this.#patch, this.#survey);
    const samples = gatherSamples(
      excess,
      rms,
      pixels,
      { origin: this.#basins[0].peak, matrix: this.#toBeams, unit: this.#sigma },
      spacings,
    );
    // One beam sigma of slack lets a source at an edge have its centre just beyond.
    const centres = growBox(samples.extent, 1);
    // No Gaussian may be much wider than the pixels that constrain it.
    const mostVariance = Math.max(4, (Math.max(centres.x1 - centres.x0, centres.y1 - centres.y0) / 2.5) ** 2);
    const limits: FitLimits = { centres, leastVariance: LEAST_VARIANCE, mostVariance };
    return { samples, limits, pixelsPerBeam: gaussianArea(beam), detectionSigma, islandSigma };
  }

  #toGuesses(gaussians: readonly Gaussian[]): Guess[] {
    return gaussians.map((gaussian) => {
      const [x, y] = applyMatrix(this.#toBeams, gaussian.x - this.#originX, gaussian.y - this.#originY);
      return {
        amplitude: gaussian.amplitude / this.#sigma,
        x,
        y,
        shape: transform(gaussian.shape, this.#toBeams),
        freeShape: true,
      };
    });
  }

  #toPatch({ amplitude, x, y, shape }: Gaussian): Gaussian {
    const [dx, dy] = applyMatrix(this.#toPixels, x, y);
    return {
      amplitude: amplitude * this.#sigma,
      x: this.#originX + dx,
      y: this.#originY + dy,
      shape: transform(shape, this.#toPixels),
    };
  }
}
