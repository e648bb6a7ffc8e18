// Stacks of particles. Their records are drawn anew for each pass, so memory does not grow with their number.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { addNoise, covariance, rescale } from '../../../numerics/grids.js';
import { seededUniform, seedWords, type Uniform } from '../../../numerics/random.js';
import {
  DEGREE,
  type Matrix3,
  product,
  randomRotation,
  scaled,
  spreadDirections,
  turnAbout,
} from '../../../numerics/rotations.js';
import { readItems, requirePart } from '../formats/items.js';
import { MrcWriter } from '../formats/mrc.js';
import type { Item } from '../formats/records.js';
import { writeParticles } from '../formats/relion.js';
import { fromEuler } from '../model/euler.js';
import type { ParticleParameters, ProjectParameters, TrajectoryParameters } from './declarations.js';
import { drawCtf, type Specimen, withSpecimen } from './specimen.js';

const STACK_NAME = 'particles.mrcs';
/** The signal's variance is the mean of so many, spread over the stack. */
const MOST_SAMPLED = 1000;

interface Plan {
  count: number;
  draw(): Iterable<Omit<Item, 'source'>>;
  snr?: number;
  recordsPoses: boolean;
}

function writeStack(
  { count, draw, snr, recordsPoses }: Plan,
  { projector, boxPx, pixelA }: Specimen,
  { folder, seed }: Context,
): Products {
  const [particles, stack, poses] = ['particles.star', STACK_NAME, 'true-poses.star'].map((name) => join(folder, name));
  function* items(withPoses = true): Generator<Item & { image: { index: number } }> {
    let index = 0;
    for (const item of draw())
      yield {
        source: particles,
        ...item,
        ...(!withPoses && { rotation: undefined }),
        image: { stack: STACK_NAME, index: index++ },
      };
  }
  const step = Math.ceil(count / MOST_SAMPLED);
  function* sampled(): Generator<Item> {
    for (const item of items()) if (item.image.index % step === 0) yield item;
  }
  let variance = 0;
  for (const [data] of projector.project(snr ? sampled() : []))
    variance += covariance(data, data) / Math.ceil(count / step);
  if (snr && variance === 0) throw new InputError('the map is empty, so no noise gives that SNR');

  const [writer, keys] = [new MrcWriter(stack, boxPx), seedWords(seed, 'noise')];
  for (const [data, item] of projector.project(items())) {
    if (snr) {
      // Packages expect noise of unit variance.
      rescale(data, Math.sqrt(snr / variance));
      addNoise(data, 1, keys, item.image.index);
    }
    writer.append(data);
  }
  writer.finish(pixelA, 'images');
  writeParticles(poses, items, pixelA, boxPx);
  if (recordsPoses) copyFileSync(poses, particles);
  else writeParticles(particles, () => items(false), pixelA, boxPx);
  return { outputs: { particles, stack }, truth: { poses } };
}

function spreadViews(count: number, uniform: Uniform): Matrix3[] {
  return spreadDirections(count).map(([x, y, z]) =>
    fromEuler(Math.atan2(y, x) / DEGREE, Math.acos(z) / DEGREE, uniform(0, 360)),
  );
}

async function givenPoses(
  { count, ctf }: ProjectParameters,
  { inputs, seed }: Context,
): Promise<Omit<Item, 'source'>[]> {
  if (!inputs.poses && ctf) throw new InputError('a CTF needs "poses" that give the defocus');
  if (!inputs.poses) return spreadViews(count, seededUniform(seed, 'poses')).map((rotation) => ({ rotation }));
  const items = requirePart(await readItems(inputs.poses), 'rotation', 'angles');
  if (items.length === 0) throw new InputError('the poses have no rows');
  return ctf ? requirePart(items, 'defocus', 'defocus') : items.map((item) => ({ ...item, defocus: undefined }));
}

export async function project(parameters: ProjectParameters, context: Context): Promise<Products> {
  const items = await givenPoses(parameters, context);
  const plan = { count: items.length, draw: () => items, recordsPoses: true };
  return withSpecimen(context, parameters.pixel_a, (specimen) => writeStack(plan, specimen, context));
}

function drawOriginA(mostA: number, uniform: Uniform): [number, number] {
  return [uniform(-mostA, mostA), uniform(-mostA, mostA)];
}

export function particles(parameters: ParticleParameters, context: Context): Promise<Products> {
  const { count, snr, shift_px, ctf, defocus_a, record_poses, pixel_a } = parameters;
  return withSpecimen(context, pixel_a, (specimen) => {
    function* draw(): ReturnType<Plan['draw']> {
      const [uniform, forLens] = [seededUniform(context.seed, 'poses'), seededUniform(context.seed, 'ctf')];
      for (let index = 0; index < count; index++)
        yield {
          rotation: randomRotation(uniform),
          originA: drawOriginA(shift_px * specimen.pixelA, uniform),
          ...(ctf && drawCtf(forLens(...defocus_a), parameters, forLens)),
        };
    }
    return writeStack({ count, draw, snr, recordsPoses: record_poses }, specimen, context);
  });
}

export function trajectory(
  { views, frames, step_deg, snr, shift_px, record_poses, pixel_a }: TrajectoryParameters,
  context: Context,
): Promise<Products> {
  return withSpecimen(context, pixel_a, (specimen) => {
    function* draw(): ReturnType<Plan['draw']> {
      const uniform = seededUniform(context.seed, 'poses');
      for (let rotation of spreadViews(views, uniform))
        for (let frame = 0; frame < frames; frame++) {
          yield { rotation, originA: drawOriginA(shift_px * specimen.pixelA, uniform) };
          rotation = product(turnAbout(scaled(randomRotation(uniform).slice(6), step_deg * DEGREE)), rotation);
        }
    }
    return writeStack({ count: views * frames, draw, snr, recordsPoses: record_poses }, specimen, context);
  });
}
