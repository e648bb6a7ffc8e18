import { join } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { type Figure, pointSeries } from '../../../core/figure.js';
import { listFiles } from '../../../io/chunks.js';
import { distance, plus, scaled, type Vector } from '../../../numerics/rotations.js';
import { readMotion, writeMotion } from '../formats/motion.js';
import { mostOf, pairFiles, present, rootMeanSquare, unlessMissing } from './by-micrograph.js';
import type { MotionParameters } from './declarations.js';

interface Drift {
  name: string;
  /** Of the frames that are used, from the reference frame. */
  truth: Vector[];
  found: Vector[];
  errors: number[];
  unused: number;
}

export function listMotion(paths: Paths): string[] {
  return listFiles(paths, /\.(star|txt)$/i, 'files of shifts');
}

async function comparePaths(name: string, truePath: string, path: string, referenceFrame?: number): Promise<Drift> {
  const [trueShifts, shifts] = [await readMotion(truePath), await readMotion(path)];
  if (shifts.length !== trueShifts.length)
    throw new InputError(`${path}: it has ${shifts.length} frames, but the movie has ${trueShifts.length}`);
  const used = [...shifts.keys()].filter((frame) => shifts[frame] && trueShifts[frame]);
  const reference = used.indexOf(referenceFrame ? referenceFrame - 1 : used[0]);
  if (reference < 0) throw new InputError(`${path}: it has no shift for the reference frame`);
  const [truth, found] = [trueShifts, shifts].map((motion) => {
    const kept = used.map((frame) => motion[frame] as Vector);
    return kept.map((shift) => plus(shift, kept[reference], -1));
  });
  const errors = found.map((shift, frame) => distance(shift, truth[frame])).toSpliced(reference, 1);
  return { name, truth, found, errors, unused: shifts.length - used.length };
}

function driftFigure({ name, truth, found }: Drift): Figure {
  return {
    title: `Drift of ${name}`,
    caption: 'The movie with the worst frame.',
    chart: {
      x: { label: 'x (px)' },
      y: { label: 'y (px)' },
      series: [pointSeries('true', 'line', truth), pointSeries('found', 'ring', found)],
    },
  };
}

export async function run(
  { reference_frame, most_unused, allow_missing }: MotionParameters,
  { inputs, truth }: Context,
): Promise<Products> {
  const pairs = pairFiles(truth.motion, inputs.motion, listMotion);
  const movies: Drift[] = [];
  for (const pair of present(pairs))
    movies.push(await comparePaths(pair.name, pair.truth, pair.found, reference_frame));
  const errors = movies.flatMap((movie) => movie.errors);
  const worst = mostOf(errors);
  const unused_frames = movies.reduce((sum, { unused }) => sum + unused, 0);
  const metrics = unlessMissing('motion', pairs, allow_missing, {
    motion_error_rms_px: rootMeanSquare(errors),
    motion_error_max_px: worst,
    unused_frames,
  });
  // Leaving out the hard frames must not improve the score.
  const thinned = movies.find(({ unused }) => unused > most_unused);
  const lacking = {
    unavailable: `more frames of ${thinned?.name} lack a shift (${thinned?.unused}) than "most_unused" allows`,
  };
  return {
    metrics: thinned ? { ...metrics, motion_error_rms_px: lacking, motion_error_max_px: lacking } : metrics,
    figures: movies
      .filter((movie) => movie.errors.includes(worst))
      .slice(0, 1)
      .map(driftFigure),
  };
}

export async function spoil(_: string, __: MotionParameters, { inputs, truth, folder }: Context): Promise<Paths> {
  const spoiled: Record<string, string> = {};
  for (const { name, found } of present(pairFiles(truth.motion, inputs.motion, listMotion)))
    spoiled[name] = writeMotion(
      join(folder, `${name}.star`),
      (await readMotion(found)).map((shift) => shift && scaled(shift, -1)),
    );
  return spoiled;
}
