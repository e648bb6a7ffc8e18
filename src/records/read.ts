// Reads what a run stored.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { InputError } from '../core/errors.js';
import { validate } from '../core/validate.js';
import { readText } from '../io/files.js';
import { NIGHT_FILE, type Night } from './night.js';
import { FORMAT_VERSION, type Summary } from './results.js';
import type { RunRecord } from './run-record.js';

const map = z.looseObject({});
const list = z.array(map);
const summaryOutline = z.looseObject({
  status: z.string(),
  warnings: z.array(z.string()),
  experiments: z.record(
    z.string(),
    z.looseObject({ status: z.string(), wallSeconds: z.number(), metrics: map, gates: list, stages: list }),
  ),
});
const recordOutline = z.looseObject({
  checkout: z.string(),
  host: map,
  tools: map,
  options: map,
  sources: list,
  experiments: z.record(z.string(), map),
});

const nightOutline = z.looseObject({
  name: z.string(),
  startedAt: z.string(),
  tiers: z.array(z.looseObject({ whole: map, entries: list })),
  deliveries: list,
});

export interface StoredRun {
  folder: string;
  summary: Summary;
  record: RunRecord;
}

function readRecord<Stored>(path: string, outline: z.ZodType): Stored {
  if (!existsSync(path)) throw new InputError(`${path} does not exist; give the folder of a run`);
  const text = readText(path);
  let stored: { formatVersion?: number };
  try {
    stored = JSON.parse(text) ?? {};
  } catch (error) {
    throw new InputError(`${path} is damaged: ${(error as Error).message}`);
  }
  if (Number(stored.formatVersion) > FORMAT_VERSION)
    throw new InputError(`${path} has format ${stored.formatVersion}; a newer truthgate reads it`);
  const { flaws } = validate(outline, stored);
  if (flaws) throw new InputError(`${path} is damaged: ${flaws[0].message}`);
  return stored as Stored;
}

export function readRunRecord(folder: string): RunRecord {
  return readRecord(join(folder, 'run.json'), recordOutline);
}

/** Takes the folder, or its `summary.json`. */
export function readRun(path: string): StoredRun {
  const folder = path.endsWith('summary.json') ? dirname(path) : path;
  return { folder, summary: readRecord(join(folder, 'summary.json'), summaryOutline), record: readRunRecord(folder) };
}

export function readNight(folder: string): Night {
  return readRecord(join(folder, NIGHT_FILE), nightOutline);
}
