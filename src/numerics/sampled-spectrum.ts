import { forwardPlanes, type Spectrum } from './fourier.js';
import { cubeOf } from './grids.js';
import { copyOfFloats, type Floats, floats, kernels } from './memory.js';
import type { Matrix3 } from './rotations.js';

const SLAB_BYTES = 10 * 2 ** 20;

/** A cube's spectrum at any frequency, in cycles over the cube, up to just below the Nyquist frequency. */
export class SampledSpectrum {
  readonly side: number;
  readonly #padded: Spectrum;
  readonly #axes = floats(24);

  /** `planeOf` gives the cube's sections, which stay as they are. More `padding` makes the interpolation more exact. */
  constructor(side: number, planeOf: (z: number) => Floats, padding: number) {
    const period = 16 * Math.ceil((padding * side) / 16);
    // Interpolating linearly in the spectrum fades the cube by a squared sinc along each axis.
    const gains = Array.from({ length: side }, (_, index) => {
      const angle = (Math.PI * (index - (side >> 1))) / period;
      return angle ? (angle / Math.sin(angle)) ** 2 : 1;
    });
    const [weights, plane] = [copyOfFloats(gains.flatMap((y) => gains.map((x) => x * y))), floats(side * side)];
    const corrected = (z: number): Floats => {
      kernels.weighFloats(plane.byteOffset, planeOf(z).byteOffset, weights.byteOffset, plane.length, gains[z]);
      return plane;
    };
    this.side = side;
    this.#padded = forwardPlanes(cubeOf(side), corrected, cubeOf(period));
    const [{ buffer, byteOffset }, rowBytes] = [this.#axes, 8 * this.#padded.stride];
    const steps = [rowBytes, rowBytes, period * rowBytes, period * rowBytes];
    new Int32Array(buffer, byteOffset + 48, 12).set([0, 1, 0, 1, period, period, period, period, ...steps]);
  }

  get mostFrequency(): number {
    return this.side / 2 - 0.7;
  }

  /** Fills each square's spectrum with the plane that its matrix takes x and y to. */
  slice(matrices: readonly Matrix3[], squares: readonly Spectrum[]): void {
    const { size, stride } = this.#padded;
    // All sections pass through one slab before the next, which then stays in the processor's caches.
    const depth = Math.ceil(matrices.length > 1 ? SLAB_BYTES / (16 * stride * size[1]) : size[2]);
    for (let least = 0; 2 * least < size[2]; least += depth)
      for (const [index, matrix] of matrices.entries()) {
        const square = squares[index];
        kernels.sliceSpectrum(
          ...this.#view(matrix),
          square.data.byteOffset,
          this.side,
          square.stride,
          this.mostFrequency,
          least,
          least + depth,
        );
      }
  }

  /** The values at `matrix` times each point. A point is four floats, and a value two. */
  sample(matrix: Matrix3, points: Floats, values: Floats): Floats {
    kernels.sampleSpectrum(...this.#view(matrix), points.byteOffset, points.length / 4, values.byteOffset);
    return values;
  }

  /** The sum of the amplitudes there, each times its point's fourth float. */
  sumAmplitudes(matrix: Matrix3, points: Floats): number {
    return kernels.sumAmplitudes(...this.#view(matrix), points.byteOffset, points.length / 4);
  }

  #view(matrix: Matrix3): number[] {
    const [{ size, data }, axes] = [this.#padded, this.#axes];
    const scale = size[0] / this.side;
    for (let column = 0; column < 3; column++) {
      for (let row = 0; row < 3; row++) axes[4 * column + row] = scale * matrix[3 * row + column];
      axes[4 * column + 3] = 0;
    }
    return [data.byteOffset, axes.byteOffset];
  }
}
