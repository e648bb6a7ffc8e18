// Tables of particles or micrographs, from any package, recognised by their content.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import { InputError } from '../../../core/errors.js';
import { firstBytes, listFiles, readChunks, readWholeText } from '../../../io/chunks.js';
import { NUMPY_SIGNATURE, readCryosparc } from './cryosparc.js';
import type { Item } from './records.js';
import { readRelion } from './relion.js';
import { type KeyValues, parseBoxes, parseCtffind, parseKeyValues, simpleItems } from './text-records.js';

/** The start of a file's content, with a character for each byte. */
export async function peek(path: string): Promise<string> {
  for await (const chunk of readChunks(path)) return chunk.toString('latin1', 0, 1 << 16);
  return '';
}

export async function isStar(path: string): Promise<boolean> {
  return /(^|[\n\r\xbf])\s*(data|loop)_/i.test(await peek(path));
}

/** CTFFIND writes its radial averages beside each fit. */
const TABLE_NAME = /(?<!_avrot)\.(star|cs|box|txt)(\.gz)?$/i;

export async function readItems(paths: Paths, flipY = false): Promise<Item[]> {
  const [tables, csFiles, simple]: [Item[][], string[], KeyValues[][]] = [[], [], []];
  for (const path of listFiles(paths, TABLE_NAME, 'tables')) {
    if (firstBytes(path, NUMPY_SIGNATURE.length) === NUMPY_SIGNATURE) csFiles.push(path);
    else if (await isStar(path)) tables.push(await readRelion(path));
    else {
      const text = await readWholeText(path);
      if (/^# Output from CTFFind/im.test(text)) tables.push(parseCtffind(path, text));
      else if (/^[^#\n]*\w=\S/m.test(text)) simple.push(parseKeyValues(path, text));
      else if (/\.box(\.gz)?$/i.test(path)) tables.push(parseBoxes(path, text));
      else throw new InputError(`${path}: this is none of STAR, .cs, SIMPLE's key=value text, .box and CTFFIND's text`);
    }
  }
  return [...tables, readCryosparc(csFiles, flipY), simpleItems(simple.flat())].flat();
}

/** Refuses items of which some lack a part, and gives those that are not rejected. */
export function requirePart<Key extends keyof Item>(
  items: readonly Item[],
  key: Key,
  what: string,
): (Item & Required<Pick<Item, Key>>)[] {
  const kept = items.filter(({ isRejected }) => !isRejected);
  const lacking = kept.find((item) => item[key] === undefined);
  if (lacking) throw new InputError(`${lacking.source}: it gives no ${what}`);
  return kept as (Item & Required<Pick<Item, Key>>)[];
}

/** A stack's name starts from the project's folder, which is the table's own or one above it. */
export function locateStack(table: string, stack: string): string {
  const candidates: string[] = [];
  for (let folder = dirname(resolve(table)); ; folder = dirname(folder)) {
    candidates.push(resolve(folder, stack));
    if (folder === dirname(folder)) break;
  }
  const found = [...candidates, join(dirname(table), basename(stack))].find(existsSync);
  if (!found) throw new InputError(`${table}: its stack ${stack} is neither beside it nor in a folder above`);
  return found;
}
