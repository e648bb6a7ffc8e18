// The run folders that the page may show, and nothing outside them.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../core/errors.js';
import { confine } from '../io/files.js';
import { lastBytes } from '../io/log.js';
import type { FileContent } from './protocol.js';

const MOST_TEXT_BYTES = 1 << 20;
const IMAGE_TYPES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['jpeg', 'image/jpeg'],
]);

/** Only kinds that can hold no script. */
export function imageTypeOf(path: string): string | undefined {
  return IMAGE_TYPES.get(path.split('.').at(-1)?.toLowerCase() ?? '');
}

/** The folders directly in `root` that hold each of the `records`. */
export class FolderShelf {
  readonly root: string;
  readonly #records: readonly string[];

  constructor(root: string, records: readonly string[]) {
    this.root = root;
    this.#records = records;
  }

  names(): string[] {
    return existsSync(this.root) ? readdirSync(this.root).filter((name) => this.#find(name)) : [];
  }

  folder(name = ''): string {
    const folder = this.#find(name);
    if (!folder) throw new InputError(`there is no "${name}" in ${this.root}`);
    return folder;
  }

  /** Of a plain file or a folder. */
  path(name: string | undefined, inside = ''): string {
    const path = confine(this.folder(name), inside);
    const stats = path && statSync(path);
    if (!path || !stats || !(stats.isFile() || stats.isDirectory()))
      throw new InputError(`"${inside}" is not a file of this run, or links to one outside it`);
    return path;
  }

  content(name: string | undefined, inside = ''): FileContent {
    const path = this.path(name, inside);
    const stats = statSync(path);
    if (stats.isDirectory()) {
      const folder = this.folder(name);
      const entries = readdirSync(path).map((entry) => {
        const real = confine(folder, join(path, entry));
        const own = real ? statSync(real) : undefined;
        return { name: entry, isFolder: own?.isDirectory() ?? false, bytes: own?.size ?? 0 };
      });
      return { kind: 'folder', entries: entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder)) };
    }
    const bytes = stats.size;
    if (imageTypeOf(path)) return { kind: 'image', bytes };
    const text = lastBytes(path, MOST_TEXT_BYTES);
    return text.includes('\0')
      ? { kind: 'binary', bytes }
      : { kind: 'text', bytes, text, isCut: bytes > MOST_TEXT_BYTES };
  }

  #find(name: string): string | undefined {
    const folder = confine(this.root, name);
    const isWhole = (own: string): boolean =>
      this.#records.every((record) => statSync(confine(own, record) ?? own).isFile());
    return folder && dirname(folder) === confine(this.root, '.') && statSync(folder).isDirectory() && isWhole(folder)
      ? folder
      : undefined;
  }
}
