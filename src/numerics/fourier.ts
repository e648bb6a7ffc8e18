// Fourier transforms of real grids of any size. Phases refer to a grid's origin, in its middle.
import { createGrid, type Grid, type Size } from './grids.js';
import { allocate, type Floats, fillBytes, floats, ints, kernels, withScratch } from './memory.js';

/** The half with x from 0 up, as pairs of floats in rows of `stride` pairs. Negative y and z follow the positive ones. */
export interface Spectrum {
  size: Size;
  stride: number;
  data: Floats;
}

export function createSpectrum(size: Size): Spectrum {
  const stride = 8 * Math.ceil(((size[0] >> 1) + 1) / 8);
  return { size, stride, data: floats(2 * stride * size[1] * size[2]) };
}

export function zeroSpectrum(size: Size): Spectrum {
  const spectrum = createSpectrum(size);
  fillBytes(spectrum.data, 0);
  return spectrum;
}

/** The frequency of a row or plane, in cycles over the grid. */
export function frequencyAt(index: number, length: number): number {
  return 2 * index > length ? index - length : index;
}

/** Where the real part of a frequency with x >= 0 is in the data. */
export function placeOf({ size: [, ny, nz], stride }: Spectrum, x: number, y: number, z: number): number {
  return 2 * (((z < 0 ? z + nz : z) * ny + (y < 0 ? y + ny : y)) * stride + x);
}

const rootsByLength = new Map<number, Float32Array>();

/** As the kernels want it. It lasts until the enclosing `withScratch` ends. */
function planOf(length: number): number {
  let known = rootsByLength.get(length);
  if (!known) {
    known = Float32Array.from({ length: 2 * length }, (_, index) =>
      (index % 2 ? Math.sin : Math.cos)((-2 * Math.PI * (index >> 1)) / length),
    );
    rootsByLength.set(length, known);
  }
  const roots = floats(2 * length);
  roots.set(known);
  const plan = [length, roots.byteOffset, floats(16 * length).byteOffset, floats(16 * length).byteOffset];
  let rest = length;
  for (; rest % 4 === 0; rest /= 4) plan.push(4);
  for (let factor = 2; rest > 1; factor++) for (; rest % factor === 0; rest /= factor) plan.push(factor);
  const stored = ints(plan.length + 1);
  stored.set([...plan, 0]);
  return stored.byteOffset;
}

function planeAt({ size: [, ny, nz], stride, data }: Spectrum, z: number, depth: number): number {
  return data.byteOffset + 8 * stride * ny * ((z - (depth >> 1) + nz) % nz);
}

function transformDepth({ size: [, ny, nz], stride, data }: Spectrum, isInverse: boolean): void {
  const plan = planOf(nz);
  for (let y = 0; nz > 1 && y < ny; y++)
    kernels.fftColumns(plan, data.byteOffset + 8 * stride * y, stride, 8 * stride * ny, +isInverse);
}

/** Transforms a grid of which `planeOf` gives one plane at a time, padded with zeros to `padded`. */
export function forwardPlanes([width, height, depth]: Size, planeOf: (z: number) => Floats, padded: Size): Spectrum {
  const spectrum = zeroSpectrum(padded);
  const { stride } = spectrum;
  withScratch(() => {
    const [alongX, alongY] = [planOf(padded[0]), planOf(padded[1])];
    for (let z = 0; z < depth; z++) {
      const plane = planeAt(spectrum, z, depth);
      kernels.fftRows(alongX, planeOf(z).byteOffset, width, height, plane, padded[1], stride);
      kernels.fftColumns(alongY, plane, stride, 8 * stride, 0);
    }
    transformDepth(spectrum, false);
  });
  return spectrum;
}

export function sectionOf({ size: [nx, ny], data }: Grid, z: number): Floats {
  return data.subarray(z * nx * ny, (z + 1) * nx * ny);
}

export function forward(grid: Grid, padded = grid.size): Spectrum {
  return forwardPlanes(grid.size, (z) => sectionOf(grid, z), padded);
}

/** Fills a grid, which may be smaller than the period, and spoils the spectrum. */
export function inverse(spectrum: Spectrum, grid = createGrid(spectrum.size)): Grid {
  const [[nx, ny, nz], [width, height, depth], { stride }] = [spectrum.size, grid.size, spectrum];
  withScratch(() => {
    transformDepth(spectrum, true);
    const [alongX, alongY] = [planOf(nx), planOf(ny)];
    for (let z = 0; z < depth; z++) {
      const plane = planeAt(spectrum, z, depth);
      kernels.fftColumns(alongY, plane, stride, 8 * stride, 1);
      kernels.inverseRows(alongX, sectionOf(grid, z).byteOffset, width, height, plane, ny, stride, 1 / (nx * ny * nz));
    }
  });
  return grid;
}

/** Of a grid's spectrum, the frequencies that one of another size has too, short of the Nyquist frequency. */
export function forwardResized(grid: Grid, size: Size): Spectrum {
  const target = zeroSpectrum(size);
  withScratch(() => copyShared(forward(grid), target));
  return target;
}

function copyShared(source: Spectrum, target: Spectrum): void {
  const [mostX, mostY, mostZ] = target.size.map((length, axis) => (Math.min(length, source.size[axis]) - 1) >> 1);
  for (let z = -mostZ; z <= mostZ; z++)
    for (let y = -mostY; y <= mostY; y++) {
      const from = placeOf(source, 0, y, z);
      target.data.set(source.data.subarray(from, from + 2 * (mostX + 1)), placeOf(target, 0, y, z));
    }
}

const GAIN_STEPS = 8192;

/** Multiplies by a smooth function of the frequency, in cycles per sample. */
export function filterRadially(
  { size: [nx, ny, nz], stride, data }: Spectrum,
  gainAt: (frequency: number) => number,
): void {
  withScratch(() => {
    const gains = floats(GAIN_STEPS);
    for (let step = 0; step < GAIN_STEPS; step++) gains[step] = gainAt(Math.sqrt(step / GAIN_STEPS));
    for (let row = 0; row < ny * nz; row++) {
      const rest = (frequencyAt(row % ny, ny) / ny) ** 2 + (frequencyAt(Math.floor(row / ny), nz) / nz) ** 2;
      kernels.filterRow(data.byteOffset + 8 * stride * row, (nx >> 1) + 1, 1 / nx, rest, gains.byteOffset, GAIN_STEPS);
    }
  });
}

/** The sine of xx x² + xy x y + yy y² + quartic (x² + y²)² + constant, in turns, with x and y in cycles per sample. */
export interface Chirp {
  xx: number;
  xy: number;
  yy: number;
  quartic: number;
  constant: number;
}

const NO_CHIRP: Chirp = { xx: 0, xy: 0, yy: 0, quartic: 0, constant: 0.25 };

/** Multiplies an image's spectrum by a chirp, and moves the image. */
export function modulate(
  source: Spectrum,
  target: Spectrum,
  [moveX, moveY]: readonly number[],
  chirp = NO_CHIRP,
): void {
  const [{ size, stride }, { xx, xy, yy, quartic, constant }] = [source, chirp];
  const [from, to] = [source.data.byteOffset, target.data.byteOffset];
  withScratch(() =>
    kernels.modulate(
      from,
      to,
      size[0],
      size[1],
      stride,
      xx,
      xy,
      yy,
      quartic,
      constant,
      moveX,
      moveY,
      floats(2 * stride).byteOffset,
    ),
  );
}

/** For each shell of two cubes' spectra, from 0 to the Nyquist frequency: their product, and the power of each. */
export function shellSums(a: Spectrum, b: Spectrum): [cross: number, aPower: number, bPower: number][] {
  const shells = (a.size[0] >> 1) + 1;
  return withScratch(() => {
    const sums = allocate(Float64Array<SharedArrayBuffer>, 6 * shells).fill(0);
    kernels.sumShells(a.data.byteOffset, b.data.byteOffset, a.size[0], a.stride, sums.byteOffset);
    const pair = (place: number): number => sums[place] + sums[place + 1];
    return Array.from({ length: shells }, (_, shell) => [pair(6 * shell), pair(6 * shell + 2), pair(6 * shell + 4)]);
  });
}
