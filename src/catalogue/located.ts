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
  offsets: Map<object, Map<string, number>>;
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
    let found: Located = this;
    for (const key of keys) found = found.#child(String(key), found.#offsets()?.get(String(key)));
    return found;
  }

  /** The items of a list, or the values of a map. */
  children(): Located[] {
    const children: Located[] = [];
    for (const [key, offset] of this.#offsets() ?? []) children.push(this.#child(key, offset));
    return children;
  }

  place(): Place {
    return this.#layout.placeAt(this.#offset);
  }

  #offsets(): Map<string, number> | undefined {
    return this.#layout.offsets.get(this.value as object);
  }

  #child(key: string, offset: number | undefined): Located {
    const value = offset === undefined ? undefined : (this.value as Record<string, unknown>)[key];
    return new Located(value ?? undefined, this.#layout, key, offset ?? this.#offset);
  }
}
