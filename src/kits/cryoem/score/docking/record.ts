// docking.json: how a result's frame lies in the truth's.
import { writeFileSync } from 'node:fs';
import * as z from 'zod';
import { InputError } from '../../../../core/errors.js';
import { readText, toJson } from '../../../../io/files.js';

const record = z.object({
  formatVersion: z.literal(1),
  /** A point p of the map, from its origin, is the truth's `matrix` (p - `shiftA`). Row after row. */
  matrix: z.array(z.number()).length(9),
  shiftA: z.array(z.number()).length(3),
  /** How far the map's origin is from its first voxel, along each axis. */
  originA: z.number(),
});

export type DockingRecord = Omit<z.output<typeof record>, 'formatVersion'>;

export function writeDocking(path: string, docking: DockingRecord): string {
  writeFileSync(path, toJson({ formatVersion: 1, ...docking }));
  return path;
}

export function readDocking(path: string): DockingRecord {
  const text = readText(path);
  try {
    return record.parse(JSON.parse(text));
  } catch {
    throw new InputError(`${path}: this is not the docking.json that cryoem/dock writes`);
  }
}
