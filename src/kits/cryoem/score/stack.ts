// A simulator's stack, against projections made from what it recorded.
import { join } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { measured } from '../../../core/metric.js';
import { covariance, createGrid, type Grid, mix } from '../../../numerics/grids.js';
import { type Floats, withScratch } from '../../../numerics/memory.js';
import { angleBetweenDeg, distance, IDENTITY, plus, product, turnAbout } from '../../../numerics/rotations.js';
import { locateStack, readItems, requirePart } from '../formats/items.js';
import { MrcWriter, requireMap, withMrc } from '../formats/mrc.js';
import { type Item, originInA } from '../formats/records.js';
import { writeParticles } from '../formats/relion.js';
import { ctfChirp, defocusParts } from '../model/ctf.js';
import { Projector } from '../model/projector.js';
import { mostOf } from './by-micrograph.js';
import type { StackParameters } from './declarations.js';
import { type Pair, pairInStack } from './pairing.js';

/** Enough for an SNR of 0.01 to within 1%. */
const MOST_MEASURED = 2000;

async function readStackPairs({ inputs, truth }: Context): Promise<Pair[]> {
  const [found, asked] = [await readItems(inputs.particles), await readItems(truth.poses)];
  const pairs = pairInStack(requirePart(found, 'image', 'images'), requirePart(asked, 'rotation', 'angles'));
  if (pairs.length !== asked.length || pairs.length === 0)
    throw new InputError(
      `${singlePath(inputs, 'particles')}: it has ${pairs.length} particles, but ${asked.length} were asked for`,
    );
  return pairs;
}

/** A stack that hides its poses is judged by the true ones. */
function recorded({ found, truth }: Pair): Item {
  return found.rotation
    ? found
    : { ...found, rotation: truth.rotation, originA: truth.originA, originPx: truth.originPx };
}

/** Gives `work` a way to go through each particle's image and its projection, and the pixel size. */
async function withImages<Result>(
  items: readonly Item[],
  { pixel_a }: StackParameters,
  { truth }: Context,
  work: (each: (visit: (image: Grid, signal: Floats) => void) => void, pixelA: number) => Result,
): Promise<Result> {
  const stacks = [...new Set(items.map(({ image }) => image?.stack ?? ''))];
  const paths = stacks.map((stack) => locateStack(items[0].source, stack));
  return withMrc([singlePath(truth, 'map'), ...paths], ([map, ...files]) =>
    withScratch(() => {
      const [pixelA, [side], byName] = [
        requireMap(map, pixel_a),
        map.size,
        new Map(files.map((file, place) => [stacks[place], file])),
      ];
      const stated = items.find((item) => Math.abs((item.pixelA ?? pixelA) / pixelA - 1) > 1e-3);
      if (stated)
        throw new InputError(
          `${stated.source}: it records pixels of ${stated.pixelA} Å, but the map's are ${pixelA} Å`,
        );
      const other = files.find(({ size }) => size[0] !== side || size[1] !== side);
      if (other)
        throw new InputError(
          `${other.name}: its images are ${other.size[0]} by ${other.size[1]}, but the map's box is ${side}`,
        );
      const [projector, image] = [new Projector(side, map.planes(), pixelA), createGrid([side, side, 1])];
      return work((visit) => {
        for (const [signal, item] of projector.project(items)) {
          byName.get(item.image?.stack ?? '')?.readImage(item.image?.index ?? 0, image);
          visit(image, signal);
        }
      }, pixelA);
    }),
  );
}

/** One scale for the stack, and an offset for each image. */
function fitSignal(each: (visit: (image: Grid, signal: Floats) => void) => void): { scale: number; snr: number } {
  let [cross, signalPower, power] = [0, 0, 0];
  each(({ data }, signal) => {
    cross += covariance(data, signal);
    signalPower += covariance(signal, signal);
    power += covariance(data, data);
  });
  const explained = (cross * cross) / signalPower;
  return { scale: cross / signalPower, snr: explained / Math.max(0, power - explained) };
}

/** The largest difference of the CTFs' phases up to the Nyquist frequency. */
function ctfErrorDeg({ found, truth }: Pair, pixelA: number): number {
  const [a, b] = [found, truth].map(({ optics, defocus }) => optics && defocus && ctfChirp(optics, defocus, pixelA));
  if (!a || !b) return Number.NaN;
  const [mean, astigmatism] = [(a.xx + a.yy - b.xx - b.yy) / 2, Math.hypot(a.xx - a.yy - b.xx + b.yy, a.xy - b.xy) / 2];
  const turnsAt = (square: number): number =>
    Math.abs(a.constant - b.constant + (mean + (a.quartic - b.quartic) * square) * square) + astigmatism * square;
  return 360 * Math.max(...[0, 0.125, 0.25].map(turnsAt));
}

function defocusErrorA({ found, truth }: Pair): number {
  if (!found.defocus || !truth.defocus) return Number.NaN;
  const [mean, cosine, sine] = plus(defocusParts(found.defocus), defocusParts(truth.defocus), -1);
  return Math.abs(mean) + Math.hypot(cosine, sine);
}

export async function run(parameters: StackParameters, context: Context): Promise<Products> {
  const pairs = await readStackPairs(context);
  const sample = pairs.filter((_, row) => row % Math.ceil(pairs.length / MOST_MEASURED) === 0).map(recorded);
  const [{ snr: size, scale }, pixelA] = await withImages(
    sample,
    parameters,
    context,
    (each, pixel) => [fitSignal(each), pixel] as const,
  );
  const isInverted = scale < 0 !== parameters.dark;
  const snr = isInverted ? Number.NaN : size;
  const posed = pairs.filter(({ found }) => found.rotation);
  const noPoses = 'the stack records no poses';
  const noNoise = isInverted
    ? 'the contrast is inverted; if that is meant, change "dark"'
    : 'the images have no noise, or the map no signal';
  return {
    metrics: {
      snr: measured(snr, noNoise),
      snr_error: measured(snr / parameters.snr - 1, noNoise),
      recorded_pose_error_deg: measured(
        mostOf(
          posed.map(({ found, truth }) => angleBetweenDeg(found.rotation ?? IDENTITY, truth.rotation ?? IDENTITY)),
        ),
        noPoses,
      ),
      recorded_shift_error_a: measured(
        mostOf(posed.map(({ found, truth }) => distance(originInA(found, pixelA), originInA(truth, pixelA)))),
        noPoses,
      ),
      recorded_ctf_error_deg: measured(
        mostOf(pairs.map((pair) => ctfErrorDeg(pair, pixelA))),
        'the stack or the truth has no CTF',
      ),
      recorded_defocus_error_a: measured(mostOf(pairs.map(defocusErrorA)), 'the stack or the truth has no defocus'),
    },
  };
}

function misrecorded(item: Item, pixelA: number): Item {
  const { rotation = IDENTITY, defocus, image, source } = item;
  const [x, y] = originInA(item, pixelA);
  return {
    ...item,
    image: image && { ...image, stack: locateStack(source, image.stack) },
    rotation: product(turnAbout([1, 0, 0]), rotation),
    originA: [x + 5 * pixelA, y],
    defocus: defocus && { ...defocus, uA: defocus.uA + 5000, vA: defocus.vA + 5000 },
  };
}

export async function spoil(control: string, parameters: StackParameters, context: Context): Promise<string> {
  const items = (await readStackPairs(context)).map(recorded);
  const [star, stack] = ['spoiled.star', 'spoiled.mrcs'].map((name) => join(context.folder, name));
  return withImages(items, parameters, context, (each, pixelA) => {
    if (control === 'wrong-records')
      return writeParticles(star, () => items.map((item) => misrecorded(item, pixelA)), pixelA, 1);
    const { scale } = fitSignal(each);
    let writer: MrcWriter | undefined;
    each(({ data, size }, signal) => {
      mix(data, 1, signal, scale);
      writer ??= new MrcWriter(stack, size[0]);
      writer.append(data);
    });
    writer?.finish(pixelA, 'images');
    return writeParticles(star, () => items.map((item, index) => ({ ...item, image: { stack, index } })), pixelA, 1);
  });
}
