import type { Ints } from '../../../../numerics/memory.js';
import { meanOver, rmsOver } from '../../../../numerics/pixels.js';
import { gaussianArea } from '../../model/beam.js';
import type { Planes } from '../scene.js';
import type { Survey } from '../survey.js';

/** The means over an island's pixels, which may arrive in parts. */
export class IslandSums {
  #count = 0;
  #relief = 0;
  #rms = 0;
  #background = 0;
  #residual = 0;
  #squaredResidual = 0;

  /** The components must have been subtracted from the excess, and not from the relief. */
  add(pixels: Ints, { relief, excess, rms, background }: Planes): this {
    const count = pixels.length;
    this.#count += count;
    this.#relief += count * meanOver(pixels, relief);
    this.#rms += count * meanOver(pixels, rms);
    this.#background += count * meanOver(pixels, background);
    this.#residual += count * meanOver(pixels, excess);
    this.#squaredResidual += count * rmsOver(pixels, excess) ** 2;
    return this;
  }

  /** The island's columns, in the order of `columns.ts`. */
  toColumns({ beam }: Survey): number[] {
    const count = this.#count;
    // When the beam is smaller than a pixel, a point source's pixel already holds its whole flux.
    const beams = count / Math.max(1, gaussianArea(beam));
    const [rms, residual] = [this.#rms / count, this.#residual / count];
    const residualRms = Math.sqrt(Math.max(0, this.#squaredResidual / count - residual ** 2));
    return [
      (this.#relief / count) * beams,
      rms * Math.sqrt(beams),
      rms,
      this.#background / count,
      residualRms,
      residual,
    ];
  }
}
