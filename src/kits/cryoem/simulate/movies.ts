import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { createSpectrum, forward, inverse, modulate } from '../../../numerics/fourier.js';
import { addNoise, covariance, type Grid, mix, rescale, zeroGrid } from '../../../numerics/grids.js';
import { withScratch } from '../../../numerics/memory.js';
import { meanOf } from '../../../numerics/quantiles.js';
import { seededUniform, seedWords, shuffled, type Uniform } from '../../../numerics/random.js';
import { plus, randomRotation, scaled, spreadRotation, type Vector } from '../../../numerics/rotations.js';
import { writeMotion } from '../formats/motion.js';
import { MrcWriter, writeMrc } from '../formats/mrc.js';
import type { Item } from '../formats/records.js';
import { writeMicrographs, writeParticles } from '../formats/relion.js';
import { ctfChirp } from '../model/ctf.js';
import type { MovieParameters } from './declarations.js';
import { drawCtf, type Specimen, withSpecimen } from './specimen.js';

/** In deviations of a frame's noise, so that all values are positive, as counts are. */
const MEAN_LEVEL = 10;
const SAMPLED_VIEWS = 20;
/** Of a box: the least distance between particles. A map's box is commonly 1.3 diameters or more. */
const SPACING = 0.8;

/** Each has a cell of a grid to itself, and lies anywhere in it. */
function placeParticles({ size, particles }: MovieParameters, boxPx: number, uniform: Uniform): [number, number][] {
  const [gap, span] = [SPACING * boxPx, size - boxPx - 2];
  const mostAcross = span < 0 ? 0 : Math.floor(span / gap) + 1;
  if (mostAcross ** 2 < particles)
    throw new InputError(
      `${size} pixels a side have room for ${mostAcross ** 2} particles in boxes of ${boxPx}; raise "size" or lower "particles"`,
    );
  const across = Math.min(mostAcross, Math.ceil(Math.sqrt(1.5 * particles)));
  const pitch = (span + gap) / across;
  const cells = shuffled([...Array(across * across).keys()], uniform).slice(0, particles);
  const along = (cell: number): number => boxPx / 2 + 1 + cell * pitch + uniform(0, pitch - gap);
  return cells.map((cell) => [along(cell % across), along(Math.floor(cell / across))]);
}

/** The displacement of each frame from the first: a steady drift that slows down, and a jitter. */
function drawDrift({ frames, drift_px }: MovieParameters, uniform: Uniform): Vector[] {
  const draw = (most: number): Vector => [uniform(-most, most), uniform(-most, most)];
  const [steady, path] = [draw(0.7 * drift_px), [[0, 0] as Vector]];
  for (let frame = 1; frame < frames; frame++)
    path.push(plus(plus(path[frame - 1], steady, 1 - (frame - 1) / frames), draw(0.3 * drift_px)));
  return path;
}

function paintParticles({ size: [side], data }: Grid, items: readonly Item[], { projector, boxPx }: Specimen): void {
  const views = items.map(({ source, rotation, at = [0, 0] }) => {
    const [x, y] = at.map(Math.round);
    return { source, rotation, x, y, originPx: [x - at[0], y - at[1]] as const };
  });
  for (const [image, { x, y }] of projector.project(views)) {
    for (let row = 0; row < boxPx; row++) {
      const start = (y - (boxPx >> 1) + row) * side + x - (boxPx >> 1);
      mix(data.subarray(start, start + boxPx), 1, image.subarray(row * boxPx), 1);
    }
  }
}

/** Writes one movie and its truth, and gives its record and those of its particles. */
function simulateMovie(
  name: string,
  defocusA: number,
  parameters: MovieParameters,
  specimen: Specimen,
  { folder, seed }: Context,
): [Item, Item[]] {
  const [{ size, snr, ice }, { projector, boxPx, pixelA }] = [parameters, specimen];
  const [uniform, keys] = [seededUniform(seed, name), seedWords(seed, `noise of ${name}`)];
  const record = { source: name, micrograph: `${name}.mrc`, ...drawCtf(defocusA, parameters, uniform) };
  const items = placeParticles(parameters, boxPx, uniform).map((at) => ({
    ...record,
    at,
    rotation: randomRotation(uniform),
  }));
  const drift = drawDrift(parameters, uniform);
  const ctf = ctfChirp(record.optics, record.defocus, pixelA);
  const views = Array.from({ length: SAMPLED_VIEWS }, (_, view) => ({
    ...record,
    rotation: spreadRotation(view, SAMPLED_VIEWS),
  }));
  const variance = meanOf(Array.from(projector.project(views), ([data]) => covariance(data, data)));
  if (variance === 0) throw new InputError('the map is empty, so no noise gives that SNR');

  const image = zeroGrid([size, size, 1]);
  paintParticles(image, items, specimen);
  // The CTF passes half of white noise.
  addNoise(image.data, Math.sqrt(2 * ice * variance), keys, 0);
  const [scene, moved] = [forward(image), createSpectrum(image.size)];
  const writer = new MrcWriter(join(folder, 'movies', record.micrograph), size);
  for (const [frame, displacement] of drift.entries()) {
    modulate(scene, moved, displacement, ctf);
    // In a micrograph, particles are dark.
    rescale(inverse(moved, image).data, -Math.sqrt(snr / variance), MEAN_LEVEL);
    if (frame === 0) writeMrc(join(folder, 'true-micrographs', record.micrograph), image, pixelA);
    addNoise(image.data, 1, keys, frame + 1);
    writer.append(image.data);
  }
  writer.finish(pixelA, 'images');
  writeMotion(
    join(folder, 'true-motion', `${name}.star`),
    drift.map((displacement) => scaled(displacement, -1)),
  );
  return [record, items];
}

export function run(parameters: MovieParameters, context: Context): Promise<Products> {
  const [
    {
      movies,
      defocus_a: [least, most],
      pixel_a,
    },
    { folder },
  ] = [parameters, context];
  const names = Array.from({ length: movies }, (_, index) => `movie_${String(index + 1).padStart(4, '0')}`);
  const listed = (inner: string, extension: string): Record<string, string> => {
    mkdirSync(join(folder, inner));
    return Object.fromEntries(names.map((name) => [name, join(folder, inner, name + extension)]));
  };
  const [files, micrographs, motion] = [
    listed('movies', '.mrc'),
    listed('true-micrographs', '.mrc'),
    listed('true-motion', '.star'),
  ];
  return withSpecimen(context, pixel_a, (specimen) => {
    const { pixelA, boxPx } = specimen;
    const made = names.map((name, index) => {
      const defocusA = least + (most - least) * (movies > 1 ? index / (movies - 1) : 0.5);
      return withScratch(() => simulateMovie(name, defocusA, parameters, specimen, context));
    });
    const records = made.map(([record]) => record);
    const unknown = records.map((record) => ({
      ...record,
      micrograph: `movies/${record.micrograph}`,
      defocus: undefined,
    }));
    const picks = writeParticles(
      join(folder, 'true-particles.star'),
      () => made.flatMap(([, items]) => items),
      pixelA,
      boxPx,
    );
    return {
      outputs: {
        movies: files,
        'movie-list': writeMicrographs(join(folder, 'movies.star'), unknown, pixelA, 'movies'),
      },
      truth: {
        ctf: writeMicrographs(join(folder, 'true-ctf.star'), records, pixelA, 'micrographs'),
        motion,
        micrographs,
        picks,
        poses: picks,
      },
    };
  });
}
