// Files of spectra, as far as is needed to hand them to an engine and to explain its failure.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { lastBytes } from '../../../io/log.js';
import { firstBytes, isGzip, listFiles, readChunks } from './bytes.js';
import { runKey } from './runs.js';

const SPECTRA_FILE = /\.(mzml|mzxml|mgf|raw|d)(\.gz)?$/i;
const PEEKED_BYTES = 65_536;

export function spectraFiles(paths: Paths): string[] {
  const files = listFiles(paths, SPECTRA_FILE, 'mzML, mzXML, MGF or vendor files').map((path) => resolve(path));
  const [first, second] = [...groupBy(files, runKey).values()].find(({ length }) => length > 1) ?? [];
  if (second) throw new InputError(`${first} and ${second} would be the same run in the results; rename one`);
  return files;
}

export type SpectraKind =
  'indexed mzML' | 'mzML' | 'mzXML' | 'MGF' | 'gzip' | 'Thermo' | 'Bruker' | 'empty' | 'unknown';

function kindOfContent(head: string): SpectraKind {
  if (head.startsWith('\x01\xa1')) return 'Thermo';
  if (head.includes('<indexedmzML')) return 'indexed mzML';
  if (head.includes('<mzML')) return 'mzML';
  if (head.includes('<mzXML')) return 'mzXML';
  return /^BEGIN IONS/im.test(head) ? 'MGF' : head.trim() ? 'unknown' : 'empty';
}

export function spectraKind(path: string): SpectraKind {
  if (statSync(path).isDirectory()) return 'Bruker';
  return isGzip(path) ? 'gzip' : kindOfContent(firstBytes(path, PEEKED_BYTES));
}

const ENDINGS: Partial<Record<SpectraKind, RegExp>> = {
  'indexed mzML': /<\/indexedmzML>/,
  mzML: /<\/mzML>/,
  mzXML: /<\/mzXML>/,
  MGF: /END IONS(?![\s\S]*BEGIN IONS)/i,
};

/** Engines search what they can read of a file that is cut short, packed or not, and say nothing. */
export async function requireWhole(path: string, signal: AbortSignal): Promise<void> {
  let kind = spectraKind(path);
  let tail = kind in ENDINGS ? lastBytes(path, PEEKED_BYTES) : '';
  if (kind === 'gzip')
    for await (const chunk of readChunks(path)) {
      signal.throwIfAborted();
      if (kind === 'gzip') kind = kindOfContent(chunk.toString('latin1', 0, PEEKED_BYTES));
      tail = (tail + chunk.subarray(-PEEKED_BYTES).toString('latin1')).slice(-PEEKED_BYTES);
    }
  if (ENDINGS[kind]?.test(tail) === false)
    throw new InputError(`${path}: this ${kind} file is cut short; copy or convert it again`);
}
