// What the adapters of search engines share. An engine's exit code says little, so they read what it printed and wrote.
import { existsSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { singlePath } from '../../../core/artifact.js';
import type { Context, SpawnOptions } from '../../../core/component.js';
import { InputError, StageError } from '../../../core/errors.js';
import { expandVariables } from '../../../core/variables.js';
import { firstBytes, isGzip } from '../../../io/chunks.js';
import { readText } from '../../../io/files.js';
import { lastBytes } from '../../../io/log.js';
import { readFasta } from '../formats/fasta.js';
import { countSpectra, type SpectraKind, spectraFiles, spectraKind } from '../formats/spectra.js';

const MOST_SAID_BYTES = 16 << 20;

export function readSettings(name: string, { origins, env }: Context): { path: string; text: string } {
  const path = resolve(origins.settings ?? '.', expandVariables(name, env));
  try {
    return { path, text: readText(path) };
  } catch (error) {
    throw new StageError('settings', (error as Error).message);
  }
}

/** Refuses the inputs that an engine would search in part, or take for something else, without a word. Each file comes with its count. */
export async function searchInputs({
  inputs,
  signal,
}: Context): Promise<{ spectra: Map<string, number>; fasta: string }> {
  const [spectra, fasta] = [new Map<string, number>(), resolve(singlePath(inputs, 'fasta'))];
  for (const path of spectraFiles(inputs.spectra))
    spectra.set(path, await countSpectra(path, signal).catch(asFormatError));
  if (!isGzip(fasta) && !/^(\xef\xbb\xbf)?\s*[>;#]/.test(firstBytes(fasta, 1024)))
    throw new StageError('format', `${fasta}: this is not FASTA, which starts with ">"`);
  return { spectra, fasta };
}

/** Rethrows a reader's refusal under the class by which a matrix of engines shows it. */
export function asFormatError(error: unknown): never {
  throw error instanceof InputError ? new StageError('format', error.message) : error;
}

export async function hasDecoys(fasta: string, tag: string): Promise<boolean> {
  return (await readFasta(fasta).catch(asFormatError)).some(({ id }) => id.includes(tag));
}

export interface Utterance {
  said: string;
  /** Its exit, if that was not with 0. */
  failure?: StageError;
}

export async function listenTo(
  argv: readonly string[],
  { spawn, log }: Context,
  options?: SpawnOptions,
): Promise<Utterance> {
  const sizeOfLog = (): number => (existsSync(log) ? statSync(log).size : 0);
  const before = sizeOfLog();
  let failure: StageError | undefined;
  await spawn(argv, options).catch((error) => {
    if (!(error instanceof StageError) || !['exit', 'crash'].includes(error.errorClass)) throw error;
    failure = error;
  });
  return { said: lastBytes(log, Math.min(sizeOfLog() - before, MOST_SAID_BYTES)), failure };
}

export function oneLine(words: string): string {
  return words
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, 400);
}

/** For a failure that nothing else explains. */
export function crash(
  { said, failure }: Utterance,
  engine: string,
  words = said.trim().split('\n').at(-1) ?? '',
): StageError {
  const ending = failure?.message ?? `${engine} exited with 0 but wrote no results`;
  return new StageError('crash', words ? `${ending}: ${oneLine(words)}` : ending);
}

const EXPLANATIONS: Partial<Record<SpectraKind, string>> = {
  Thermo: "it is in Thermo's own format; convert it first, as with ThermoRawFileParser",
  empty: 'it is empty',
  unknown: 'it is neither mzML nor MGF',
};

/** `own` says what this engine makes of each kind of file. */
export function unreadable(engine: string, path: string, words: string, own: typeof EXPLANATIONS): StageError {
  const explanation = { ...EXPLANATIONS, ...own }[spectraKind(path)];
  const quote = words.trim() && ` (${engine}: ${oneLine(words)})`;
  return new StageError(
    'format',
    `${engine} read no spectra from ${basename(path)}${explanation ? `: ${explanation}` : ''}${quote}`,
  );
}

/** Whether more lines follow those of the header. */
export function hasRows(path: string, headerLines: number): boolean {
  return (
    firstBytes(path, 1 << 20)
      .trim()
      .split('\n').length > headerLines
  );
}

export function noMatches(engine: string): StageError {
  return new StageError(
    'empty',
    `${engine} read the spectra but matched none; check the database, tolerances and modifications`,
  );
}

export function ignoredSettings(engine: string, keys: readonly string[]): string[] {
  return keys.map((key) => `${engine} does not know the setting "${key}", and ignores it`);
}
