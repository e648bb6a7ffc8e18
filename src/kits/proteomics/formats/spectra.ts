// Files of spectra, as far as is needed to hand them to an engine and to explain its failure.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { firstBytes, isGzip, listFiles, readChunks } from '../../../io/chunks.js';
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

/** A spectrum that says it has no ions, and the last peak of one in MGF. */
const COUNTED = /"MS:1000285"[^>]*value="0(?:\.0*)?"|^\d[^\n]*\n\s*END IONS/gim;

/**
 * Engines search what they can read of a file that is cut short or damaged, and say nothing. This refuses the first kind,
 * and gives the number of spectra with peaks by which to tell the second, or 0 if the format does not say.
 */
export async function countSpectra(path: string, signal: AbortSignal): Promise<number> {
  const outer = spectraKind(path);
  if (outer !== 'gzip' && !(outer in ENDINGS)) return 0;
  let kind: SpectraKind | undefined;
  let [tail, declared, counted] = ['', 0, 0];
  for await (const chunk of readChunks(path)) {
    signal.throwIfAborted();
    const text = tail + chunk.toString('latin1');
    kind ??= kindOfContent(text.slice(0, PEEKED_BYTES));
    declared ||= Number(/<spectrumList [^>]*count="(\d+)"/.exec(text)?.[1] ?? 0);
    for (const { 0: found, index } of text.matchAll(COUNTED)) if (index + found.length > tail.length) counted++;
    tail = text.slice(-PEEKED_BYTES);
  }
  if (kind && ENDINGS[kind]?.test(tail) === false)
    throw new InputError(`${path}: this ${kind} file is cut short; copy or convert it again`);
  return kind === 'MGF' ? counted : declared - counted;
}
