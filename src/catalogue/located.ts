import type { KeyPath } from '../core/validate.js';

export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface SourceFile {
  path: string;
  /** The path as messages show it. */
  name: string;
  text: string;
}

/** Where the parts of one file's values were written. */
export interface Layout {
  folder: string;
  /** For each map and list, the offset in the text of each key or item. */
  offsets: WeakMap<object, Map<string, number>>;
  placeAt(offset: number): Place;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A value from a catalogue file that knows where it was written. */
export class Located {
  readonly value: unknown;
  readonly key: string;
  readonly #layout: Layout;
  readonly #offset: number;

  constructor(value: unknown, layout: Layout, key = '', offset = 0) {
    this.value = value;
    this.key = key;
    this.#layout = layout;
    this.#offset = offset;
  }

  /** The folder of the declaring file. */
  get here(): string {
    return this.#layout.folder;
  }

  /** A key that is absent or left empty has the value `undefined`. One that is absent has its parent's place. */
  at(...keys: KeyPath): Located {
    if (keys.length === 0) return this;
    const key = String(keys[0]);
    const offset = this.#layout.offsets.get(this.value as object)?.get(key);
    const value = offset === undefined ? undefined : (this.value as Record<string, unknown>)[key];
    return new Located(value ?? undefined, this.#layout, key, offset ?? this.#offset).at(...keys.slice(1));
  }

  /** The items of a list, or the values of a map. */
  children(): Located[] {
    return Array.from(this.#layout.offsets.get(this.value as object)?.keys() ?? [], (key) => this.at(key));
  }

  place(): Place {
    return this.#layout.placeAt(this.#offset);
  }
}
