// Which components are kept, under which names and in which patches.
import { InputError } from '../../../core/errors.js';
import type { Islands } from '../formats/mask.js';
import type { SkyModel } from '../formats/sky-model.js';
import type { Position } from '../formats/vertices.js';
import { dot, RADIAN_DEG, toAnglesRad, toVector, triadAt, type Vector } from '../model/sphere.js';
import type { Wcs } from '../model/wcs.js';

export interface Patch {
  /** As LSMTool names it. */
  name: string;
  /** For each model, its rows in this patch. */
  rows: number[][];
}

const TAKEN: number[] = [];

export function countComponents(patches: readonly Patch[], models = Infinity): number {
  return patches.flatMap(({ rows }) => rows.slice(0, models)).reduce((sum, { length }) => sum + length, 0);
}

function namesOf(model: SkyModel): string[] {
  return model.raDeg.map((_, row) => model.nameOf(row));
}

/** Rapthor adds `_sector_N` to the names in every cycle, so that is taken off. A name that is then taken gets a number. */
export function renameBright(bright: SkyModel, other: SkyModel): SkyModel {
  const taken = new Set(namesOf(other));
  const copies = new Map<string, number>();
  const names = namesOf(bright).map((full) => {
    const stem = full.split('_sector')[0] || full;
    let name = stem;
    while (taken.has(name)) {
      copies.set(stem, (copies.get(stem) ?? 1) + 1);
      name = `${stem}_${copies.get(stem)}`;
    }
    taken.add(name);
    return name;
  });
  return { ...bright, nameOf: (row) => names[row], isRenamed: true };
}

/** In the order of their names. */
export function groupByIsland(models: readonly SkyModel[], islands: Islands, wcs: Wcs, keepsAll: boolean): Patch[] {
  const create = (name: string): Patch => ({ name, rows: models.map(() => []) });
  const byIsland = new Array<Patch | undefined>(islands.count + 1);
  const strays: Patch[] = [];
  for (const [place, { raDeg, decDeg }] of models.entries()) {
    for (let row = 0; row < raDeg.length; row++) {
      const [x, y] = wcs.toPixel(raDeg[row], decDeg[row]);
      const island = islands.at(x, y);
      if (island > 0) byIsland[island] ??= create(`Patch_patch_${island}`);
      else if (keepsAll) strays.push(create(`patch_${strays.length}`));
      (byIsland[island] ?? strays.at(-1))?.rows[place].push(row);
    }
  }
  return [...byIsland.filter((patch) => patch !== undefined), ...strays].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The components of another model that have the names of these, in the same patches. */
export function groupLike(other: SkyModel, models: readonly SkyModel[], patches: readonly Patch[]): Patch[] {
  const alike = patches.map(({ name }): Patch => ({ name, rows: [[]] }));
  const rowsByName = new Map<string, number[]>();
  for (const [index, { rows }] of patches.entries())
    for (const [place, model] of models.entries())
      for (const row of rows[place]) rowsByName.set(model.nameOf(row), alike[index].rows[0]);
  for (let row = 0; row < other.raDeg.length; row++) {
    const name = other.nameOf(row);
    const rows = rowsByName.get(name);
    if (rows === TAKEN)
      throw new InputError(`the apparent model has two components named "${name}", so it cannot be matched by name`);
    rows?.push(row);
    if (rows) rowsByName.set(name, TAKEN);
  }
  return alike.filter(({ rows }) => rows[0].length > 0);
}

/** The middle of the box around them. The box is drawn twice, the second time with north as it is at its middle. */
export function middleOf({ rows }: Patch, models: readonly SkyModel[]): Position {
  const directions = models.flatMap(({ raDeg, decDeg }, place) =>
    rows[place].map((row) => toVector(raDeg[row] / RADIAN_DEG, decDeg[row] / RADIAN_DEG)),
  );
  const refine = (guess: Position): Position => {
    const { centre, east, north } = triadAt(...guess);
    const [x, y] = [east, north].map((axis) => {
      let [least, most] = [Infinity, -Infinity];
      for (const direction of directions) {
        const offset = dot(direction, axis) / dot(direction, centre);
        least = Math.min(least, offset);
        most = Math.max(most, offset);
      }
      return (least + most) / 2;
    });
    const along = (axis: number): number => centre[axis] + x * east[axis] + y * north[axis];
    return toPosition([along(0), along(1), along(2)]);
  };
  return refine(refine(toPosition(directions[0])));
}

function toPosition(direction: Vector): Position {
  const [raRad, decRad] = toAnglesRad(direction);
  return [(raRad * RADIAN_DEG + 360) % 360, decRad * RADIAN_DEG];
}
