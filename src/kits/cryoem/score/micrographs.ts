import { join } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { listFiles } from '../../../io/chunks.js';
import {
  filterRadially,
  forwardResized,
  inverse,
  modulate,
  type Spectrum,
  zeroSpectrum,
} from '../../../numerics/fourier.js';
import { correlation, extentOf, meanOfFloats, rescale, type Size, taper } from '../../../numerics/grids.js';
import { withScratch } from '../../../numerics/memory.js';
import { type MrcFile, withMrc, writeMrc } from '../formats/mrc.js';
import { mostOf, pairFiles, present, unlessMissing } from './by-micrograph.js';
import type { MicrographParameters } from './declarations.js';

/** Samples over the finest detail. With these, a parabola finds the peak well. */
const SAMPLING = 3;
/** In cycles over the micrograph. Packages differ in what they do to slower changes. */
const LOWEST_CYCLES = 2;

export function listMicrographs(paths: Paths): string[] {
  return listFiles(paths, /\.mrcs?(\.gz)?$/i, 'micrographs');
}

function filtered(file: MrcFile, size: Size, finest: number): Spectrum {
  if (file.size[2] > 1) throw new InputError(`${file.name}: it has ${file.size[2]} frames, but must be their sum`);
  const image = file.readImage(0);
  rescale(image.data, 1, -meanOfFloats(image.data));
  const spectrum = forwardResized(image, size);
  filterRadially(
    spectrum,
    (frequency) =>
      taper(frequency, 0.8 * finest, finest) * (1 - taper(frequency * size[0], LOWEST_CYCLES, 2 * LOWEST_CYCLES)),
  );
  return spectrum;
}

/** Where the first image lies from the second. */
function offsetOf(a: Spectrum, b: Spectrum): number[] {
  const cross = zeroSpectrum(a.size);
  for (let at = 0; at < cross.data.length; at += 2) {
    cross.data[at] = a.data[at] * b.data[at] + a.data[at + 1] * b.data[at + 1];
    cross.data[at + 1] = a.data[at + 1] * b.data[at] - a.data[at] * b.data[at + 1];
  }
  const [{ data }, [width]] = [inverse(cross), a.size];
  const peak = data.indexOf(extentOf(data)[1]);
  return [1, width].map((step, axis) => {
    const [before, after] = [data[peak - step], data[peak + step]];
    const fraction = (before - after) / (2 * (before + after - 2 * data[peak])) || 0;
    return (Math.floor(peak / step) % a.size[axis]) - (a.size[axis] >> 1) + fraction;
  });
}

function bestCorrelation(file: MrcFile, ideal: MrcFile, resolutionPx: number): number {
  const [[width, height], [trueWidth, trueHeight]] = [file.size, ideal.size];
  if (Math.abs((width / trueWidth) * trueHeight - height) > 2)
    throw new InputError(
      `${file.name}: it is ${width} by ${height}, which is not ${trueWidth} by ${trueHeight} at any binning`,
    );
  const [sideX, sideY] = [trueWidth, trueHeight].map((side) => 16 * Math.ceil((side * SAMPLING) / resolutionPx / 16));
  const [found, truth] = [file, ideal].map((each) =>
    filtered(each, [sideX, sideY, 1], trueWidth / resolutionPx / sideX),
  );
  modulate(truth, truth, offsetOf(found, truth));
  return correlation(inverse(found).data, inverse(truth).data) || 0;
}

export async function run(
  { resolution_px, allow_missing }: MicrographParameters,
  { inputs, truth }: Context,
): Promise<Products> {
  const pairs = pairFiles(truth.micrographs, inputs.micrographs, listMicrographs);
  const [own, margins]: number[][] = [[], []];
  for (const [index, { truth: ideal, found }] of pairs.entries()) {
    if (!found) continue;
    const next = pairs.length > 1 ? [pairs[(index + 1) % pairs.length].truth] : [];
    const [right, wrong] = await withMrc([found, ideal, ...next], ([file, ...ideals]) =>
      ideals.map((each) => withScratch(() => bestCorrelation(file, each, resolution_px))),
    );
    own.push(right);
    margins.push(right - wrong);
  }
  const leastOf = (values: number[]): number => -mostOf(values.map((value) => -value));
  return {
    metrics: unlessMissing('micrographs', pairs, allow_missing, {
      micrograph_correlation: leastOf(own),
      micrograph_margin: leastOf(margins),
    }),
  };
}

export async function spoil(_: string, __: MicrographParameters, { inputs, truth, folder }: Context): Promise<Paths> {
  const spoiled: Record<string, string> = {};
  for (const { name, found } of present(pairFiles(truth.micrographs, inputs.micrographs, listMicrographs)))
    spoiled[name] = await withMrc([found], ([file]) =>
      withScratch(() => {
        const image = file.readImage(0);
        image.data.reverse();
        return writeMrc(join(folder, `${name}.mrc`), image, file.header.voxelA[0]);
      }),
    );
  return spoiled;
}
