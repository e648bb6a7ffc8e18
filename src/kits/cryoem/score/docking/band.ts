// Two maps reduced to the frequencies that docking uses. Bands are in cycles over the particle's diameter.
import { forwardResized, inverse, placeOf, type Spectrum, sectionOf } from '../../../../numerics/fourier.js';
import { borderMean, cubeOf, type Grid, rescale } from '../../../../numerics/grids.js';
import { copyOfFloats, type Floats, floats } from '../../../../numerics/memory.js';
import { seededUniform } from '../../../../numerics/random.js';
import type { Matrix3, Vector } from '../../../../numerics/rotations.js';
import { SampledSpectrum } from '../../../../numerics/sampled-spectrum.js';

/** The map at p is the truth at `matrix` (p - `shiftPx`). The matrix mirrors if the hand is the other one. */
export interface Placement {
  matrix: Matrix3;
  shiftPx: Vector;
}

export const FINEST_CYCLES = 20;
/** Below this, solvent and masks count for more than the particle. */
const COARSEST_CYCLES = 1;
const MOST_RADIUS = 46;
const MOST_POINTS_IN_SHELL = 1200;
/** Of the strongest shell's power, so that empty shells gain no weight. */
const POWER_FLOOR = 1e-5;

function sampled(spectrum: Spectrum): SampledSpectrum {
  const map = inverse(spectrum);
  rescale(map.data, 1, -borderMean(map));
  return new SampledSpectrum(map.size[0], (z) => sectionOf(map, z), 2);
}

export class Band {
  /** Of the maps as they were given. */
  readonly side: number;
  readonly truth: SampledSpectrum;
  readonly map: SampledSpectrum;
  /** The map's own frequencies, from the lowest shell up, as four floats each. */
  readonly points: Floats;
  /** The map's spectrum there. */
  readonly observed: number[] = [];
  readonly shells: number[] = [];
  /** By shell: the inverse of both maps' power, which whitens signal and discounts noise. */
  readonly weights: number[];
  readonly #radiusPerCycle: number;
  readonly #mostRadius: number;

  constructor(truth: Grid, map: Grid, diameterPx: number) {
    [this.side] = truth.size;
    this.#radiusPerCycle = this.side / diameterPx;
    this.#mostRadius = Math.floor(Math.min(FINEST_CYCLES * this.#radiusPerCycle, 0.4 * this.side, MOST_RADIUS));
    const size = cubeOf(Math.min(this.side, 8 * Math.ceil((this.#mostRadius + 2) / 4)));
    const spectra = [truth, map].map((grid) => forwardResized(grid, size));
    const chosen = this.#choosePoints();
    const powers = spectra.map(() => new Array<number>(this.#mostRadius + 1).fill(0));
    const counts = [...powers[0]];
    for (const [x, y, z, shell] of chosen) {
      const at = placeOf(spectra[0], x, y, z);
      for (const [side, { data }] of spectra.entries()) powers[side][shell] += data[at] ** 2 + data[at + 1] ** 2;
      counts[shell]++;
      this.observed.push(spectra[1].data[at], spectra[1].data[at + 1]);
      this.shells.push(shell);
    }
    const [ofTruth, ofMap] = powers.map((sums) => {
      const means = sums.map((sum, shell) => sum / (counts[shell] || 1));
      return means.map((mean) => mean / (Math.max(...means) || 1));
    });
    this.weights = ofTruth.map((power, shell) => 1 / (power + ofMap[shell] + POWER_FLOOR));
    this.points = copyOfFloats(chosen.flat());
    this.truth = sampled(spectra[0]);
    this.map = map === truth ? this.truth : sampled(spectra[1]);
  }

  radiusAt(cycles: number): number {
    return Math.min(this.#mostRadius, cycles * this.#radiusPerCycle);
  }

  /** The number of points up to a band's end. */
  countAt(cycles: number): number {
    return this.shells.findLastIndex((shell) => shell <= this.radiusAt(cycles)) + 1;
  }

  /** The truth's spectrum at the first points, as placed. */
  truthAt(matrix: Matrix3, count: number): Floats {
    return this.truth.sample(matrix, this.points.subarray(0, 4 * count), floats(2 * count));
  }

  #choosePoints(): number[][] {
    const [most, least] = [
      this.#mostRadius,
      Math.max(1, Math.min(this.#mostRadius / 4, this.radiusAt(COARSEST_CYCLES))),
    ];
    const uniform = seededUniform(0, 'band');
    const byShell = Array.from({ length: most + 1 }, (): number[][] => []);
    for (let z = -most; z <= most; z++)
      for (let y = -most; y <= most; y++)
        // Where x is 0, half the plane holds the conjugates of the rest.
        for (let x = y > 0 || (y === 0 && z > 0) ? 0 : 1; x <= most; x++) {
          const shell = Math.round(Math.sqrt(x * x + y * y + z * z));
          if (shell > most) break;
          if (shell >= least && uniform(0, 2 * Math.PI * shell * shell) < MOST_POINTS_IN_SHELL)
            byShell[shell].push([x, y, z, shell]);
        }
    return byShell.flat();
  }
}
