// Which true particle each one of a result is.
import { join } from 'node:path';
import type { Context } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { plus, scaled, type Vector } from '../../../numerics/rotations.js';
import { requirePart } from '../formats/items.js';
import { readMotion } from '../formats/motion.js';
import { nameFinder, stemOf } from '../formats/names.js';
import type { Item } from '../formats/records.js';
import { writeParticles } from '../formats/relion.js';
import type { PickParameters } from './declarations.js';
import { listMotion } from './motion.js';
import { matchPoints } from './nearest.js';

export interface Pair {
  found: Item;
  truth: Item;
}

/** In the truth's pixels. */
export interface Field {
  name: string;
  found: Vector[];
  truth: Vector[];
  pairs: (Pair & { left: number; right: number; apartA: number })[];
}

export function pixelOfA([first]: readonly Item[], given?: number): number {
  const pixelA = given ?? first?.micrographPixelA;
  if (!pixelA)
    throw new InputError(
      `${first?.source ?? 'the truth'}: it does not state the pixel size of its micrographs; give --pixel-a`,
    );
  return pixelA;
}

/** How far each movie's reference frame lies from its first. */
async function displacements(
  frame: number,
  names: readonly string[],
  { truth }: Context,
): Promise<Map<string, Vector>> {
  const moved = new Map<string, Vector>();
  if (frame === 1) return moved;
  if (!truth.motion) throw new InputError('a "reference_frame" other than 1 needs the true motion');
  const find = nameFinder(names);
  for (const path of listMotion(truth.motion)) {
    const { 0: first, [frame - 1]: later } = await readMotion(path);
    if (!first || !later) throw new InputError(`${path}: it has no frame ${frame}`);
    moved.set(find(path), plus(first, later, -1));
  }
  return moved;
}

export async function matchFields(
  found: readonly Item[],
  truth: readonly Item[],
  parameters: PickParameters,
  context: Context,
): Promise<Field[]> {
  const { radius_a, scale, reference_frame, pixel_a } = parameters;
  const trueGroups = groupBy(requirePart(truth, 'at', 'coordinates'), ({ micrograph, source }) =>
    stemOf(micrograph ?? source),
  );
  const [names, pixelA] = [[...trueGroups.keys()], pixelOfA(truth, pixel_a)];
  const find =
    names.length === 1 && new Set(found.map(({ micrograph, source }) => micrograph ?? source)).size === 1
      ? () => names[0]
      : nameFinder(names);
  const groups = groupBy(
    requirePart(found, 'at', "coordinates (SIMPLE's need its table of stacks beside them)"),
    ({ micrograph, source }) => find(micrograph ?? source),
  );
  const moved = await displacements(reference_frame, names, context);
  return Array.from(trueGroups, ([name, trueItems]) => {
    const items = groups.get(name) ?? [];
    const [points, truePoints] = [
      items.map(({ at }) => scaled(at, scale)),
      trueItems.map(({ at }) => plus(at, moved.get(name) ?? [0, 0])),
    ];
    const pairs = matchPoints(points, truePoints, radius_a / pixelA).map(({ left, right, apart }) => ({
      left,
      right,
      apartA: apart * pixelA,
      found: items[left],
      truth: trueItems[right],
    }));
    return { name, found: points, truth: truePoints, pairs };
  });
}

/** By the place in the stack, where both have one, or else by the order of the rows. */
export function pairInStack(found: readonly Item[], truth: readonly Item[]): Pair[] {
  if (![...found, ...truth].every(({ image }) => image)) {
    if (found.length !== truth.length)
      throw new InputError(
        `${found[0]?.source}: it names no images, and has ${found.length} rows for ${truth.length} particles`,
      );
    return found.map((item, row) => ({ found: item, truth: truth[row] }));
  }
  const areSingle = [found, truth].every((items) => new Set(items.map(({ image }) => image?.stack)).size <= 1);
  const stacks = [...new Set(truth.map(({ image }) => stemOf(image?.stack ?? '')))];
  const find = areSingle ? () => '' : nameFinder(stacks);
  const keyOf = ({ image }: Item): string => `${image?.index}@${find(image?.stack ?? '')}`;
  const left = new Map(truth.map((item) => [keyOf(item), item]));
  return found.map((item) => {
    const partner = left.get(keyOf(item));
    if (!partner)
      throw new InputError(
        `${item.source}: image ${(item.image?.index ?? 0) + 1} of ${item.image?.stack} is not in the truth, or comes twice`,
      );
    left.delete(keyOf(item));
    return { found: item, truth: partner };
  });
}

/** Particles of micrographs are matched by position, since extraction numbers them anew. */
export async function pairParticles(
  found: readonly Item[],
  truth: readonly Item[],
  parameters: PickParameters,
  context: Context,
): Promise<Pair[]> {
  const isPicked = truth.some(({ at, image }) => at && !image);
  const pairs = isPicked
    ? (await matchFields(found, truth, parameters, context)).flatMap((field) => field.pairs)
    : pairInStack(found, truth);
  return pairs.filter((pair) => !pair.found.isRejected);
}

/** For a control. */
export function writeSpoiled(items: readonly Item[], { folder }: Context): string {
  const named = items.map((item) => ({ ...item, micrograph: item.at ? (item.micrograph ?? item.source) : undefined }));
  return writeParticles(join(folder, 'spoiled.star'), () => named, items[0]?.pixelA ?? 1, 1);
}
