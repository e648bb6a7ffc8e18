import { dirname } from 'node:path';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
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

interface ParsedFile {
  path: string;
  locate(keys: KeyPath): Place;
}

/** High enough for one anchor shared by every experiment, low enough to stop a file that expands without end. */
const MOST_ALIASES = 100_000;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** A value from a catalogue file that knows where it was written. */
export class Located {
  readonly value: unknown;
  readonly #file: ParsedFile;
  readonly #path: KeyPath;

  constructor(value: unknown, file: ParsedFile, path: KeyPath = []) {
    this.value = value;
    this.#file = file;
    this.#path = path;
  }

  /** The folder of the declaring file. */
  get here(): string {
    return dirname(this.#file.path);
  }

  get key(): string {
    return String(this.#path.at(-1));
  }

  /** A key that is absent or left empty gives `undefined`. */
  at(...keys: KeyPath): Located {
    let value = this.value;
    for (const key of keys) value = Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined;
    return new Located(value ?? undefined, this.#file, [...this.#path, ...keys]);
  }

  /** The items of a list, or the values of a map. */
  children(): Located[] {
    if (Array.isArray(this.value)) return this.value.map((_, index) => this.at(index));
    return isRecord(this.value) ? Object.keys(this.value).map((key) => this.at(key)) : [];
  }

  /** Where the key or item stands. For one that is absent, where its nearest parent does. */
  place(): Place {
    return this.#file.locate(this.#path);
  }
}

function offsetOf(document: Document, keys: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of keys) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.findLast((item) => String(item.key) === String(key)) : undefined;
    const marker = pair?.key ?? (isSeq(node) ? node.items[Number(key)] : undefined);
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

/** Gives nothing when the text is not YAML. Duplicate keys are reported, but do not stop the rest being checked. */
export function parseSource(source: SourceFile, report: (place: Place, message: string) => void): Located | undefined {
  const lines = new LineCounter();
  const document = parseDocument(source.text, {
    lineCounter: lines,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
  });
  const placeAt = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file: source.name, line, column: col };
  };
  const file: ParsedFile = { path: source.path, locate: (keys) => placeAt(offsetOf(document, keys)) };
  let readable = document.errors.length === 0;
  for (const error of document.errors) {
    const severalDocuments = error.code === 'MULTIPLE_DOCS' && 'a catalogue file holds one document; remove the "---"';
    report(placeAt(error.pos[0]), severalDocuments || error.message);
  }
  if (!readable) return undefined;
  visit(document, {
    Map(_, map) {
      const [first] = map.items;
      if (map.items.length === 1 && first.value === null) {
        const message = `YAML reads {${first.key}} as a map; put the placeholder in quotes: "{${first.key}}"`;
        report(placeAt(map.range?.[0] ?? 0), message);
        readable = false;
      }
      const firstLines = new Map<string, number>();
      for (const { key } of map.items) {
        if (!isNode(key)) continue;
        const place = placeAt(key.range?.[0] ?? 0);
        const firstLine = firstLines.get(String(key));
        if (firstLine) report(place, `duplicate key "${key}", first given on line ${firstLine}`);
        else if (isScalar(key) && typeof key.value !== 'symbol') firstLines.set(String(key), place.line);
      }
    },
    Alias(_, alias, ancestors) {
      if (!ancestors.some((node) => isNode(node) && node.anchor === alias.source)) return;
      report(placeAt(alias.range?.[0] ?? 0), `*${alias.source} stands inside its own anchor`);
      readable = false;
    },
  });
  try {
    return readable ? new Located(document.toJS({ maxAliasCount: MOST_ALIASES }) ?? {}, file) : undefined;
  } catch (error) {
    report(placeAt(0), (error as Error).message);
    return undefined;
  }
}
