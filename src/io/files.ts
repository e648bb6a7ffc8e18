import { fsyncSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../core/errors.js';
import { withFile } from './binary.js';

/** Runs an operation on a user's path, and turns a system error into a message that names the path. */
export function onUserPath<Result>(path: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (error) {
    const description = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
    throw description ? new InputError(`${path}: ${description}`, { cause: error }) : error;
  }
}

/** With every line ending in a line feed. */
export function decodeText(path: string, bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0')) throw new InputError(`${path}: not UTF-8 text; save it as UTF-8`);
  return text.replace(/\r\n?/g, '\n');
}

export function readText(path: string): string {
  return decodeText(
    path,
    onUserPath(path, () => readFileSync(path)),
  );
}

/** Writes beside the target and renames, so that a reader never sees half a file. */
export function writeAtomically(path: string, content: string, { durable = false } = {}): void {
  const partial = `${path}.partial`;
  withFile(partial, 'w', (descriptor) => {
    writeFileSync(descriptor, content);
    if (durable) fsyncSync(descriptor);
  });
  renameSync(partial, path);
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** The path as seen from `folder` when it lies inside, and unchanged otherwise. */
export function shortPath(path: string, folder: string): string {
  const inside = relative(folder, path);
  return inside.split(sep)[0] === '..' || isAbsolute(inside) ? path : inside || '.';
}

export function isInside(path: string, folder: string): boolean {
  return !isAbsolute(shortPath(path, folder));
}

/** The real path, if it exists and no link or `..` leads it out of the folder. */
export function confine(folder: string, path: string): string | undefined {
  try {
    const real = realpathSync.native(resolve(folder, path));
    return isInside(real, realpathSync.native(folder)) ? real : undefined;
  } catch {
    return undefined;
  }
}

/** A file that ships in this package, wherever that is installed. */
export function packageFile(name: string): string {
  return fileURLToPath(import.meta.resolve(`#package/${name}`));
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

/** Differs between any two builds from different source, whatever version they claim. */
export function buildHash(): string {
  return readFileSync(packageFile('dist/build.sha256'), 'utf8');
}
