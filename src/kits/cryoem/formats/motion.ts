// The shift that corrects each frame of a movie, in pixels: minus its displacement.
import { InputError } from '../../../core/errors.js';
import { readWholeText } from '../../../io/chunks.js';
import type { Vector } from '../../../numerics/rotations.js';
import { isStar } from './items.js';
import { columnOf, readStar, starNumber, writeStar } from './star.js';
import { parseKeyValues } from './text-records.js';

/** Nothing for a frame that was not used. */
export type Motion = (Vector | undefined)[];

const UNUSED = -9999;
const LABELS = ['rlnMicrographFrameNumber', 'rlnMicrographShiftX', 'rlnMicrographShiftY'];
const MOST_FRAMES = 100_000;

async function readSimpleMotion(path: string): Promise<Motion> {
  const [record] = parseKeyValues(path, await readWholeText(path));
  const shifts: Motion = [];
  for (let frame = 1; record?.text(`x${frame}`); frame++)
    shifts.push([record.number(`x${frame}`) ?? 0, record.number(`y${frame}`) ?? 0]);
  if (shifts.length === 0) throw new InputError(`${path}: this is neither STAR nor SIMPLE's "x1=... y1=..."`);
  return shifts;
}

export async function readMotion(path: string): Promise<Motion> {
  if (!(await isStar(path))) return readSimpleMotion(path);
  const table = (await readStar(path)).find(({ block }) => /^global_shift$/i.test(block));
  const columns = LABELS.map((label) => (table ? columnOf(table, label) : -1));
  if (!table || columns.includes(-1))
    throw new InputError(`${path}: it has no block global_shift with ${LABELS.join(', ')}`);
  const shifts: Motion = [];
  for (const row of table.rows) {
    const [frame, x, y] = columns.map((column) => starNumber(table, row, column));
    if (!Number.isInteger(frame) || frame < 1 || frame > MOST_FRAMES)
      throw new InputError(`${path}: ${frame} is no frame number`);
    shifts[frame - 1] = x === UNUSED ? undefined : [x, y];
  }
  return Array.from(shifts);
}

export function writeMotion(path: string, shifts: Motion): string {
  const records = shifts.map((shift = [UNUSED, UNUSED], frame) =>
    Object.fromEntries([frame + 1, ...shift].map((value, column) => [LABELS[column], value])),
  );
  return writeStar(path, { global_shift: records });
}
