import { dirname } from 'node:path';
import {
  isAlias,
  isScalar,
  isSeq,
  LineCounter,
  type ParsedNode,
  parseDocument,
  type YAMLError,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { type Batch, type Batches, splitIntoBatches } from './batches.js';
import { isRecord, type Layout, Located, type Place, type SourceFile } from './located.js';
import { Spelled } from './spelling.js';

type Report = (place: Place, message: string) => void;

/** Counted with aliases expanded: far above a real catalogue, and quick to reach for a file that expands without end. */
const MOST_VALUES = 5_000_000;
const MOST_DEPTH = 100;

/** Gives nothing when the text is not YAML. Lesser faults are reported, and do not stop the rest being checked. */
export function parseSource({ path, name, text }: SourceFile, report: Report): Located | undefined {
  const lines = new LineCounter();
  for (let end = -1; lines.lineStarts.length === 0 || end >= 0; end = text.indexOf('\n', end + 1))
    lines.addNewLine(end + 1);
  const placeAt = (offset: number): Place => {
    const { line, col } = lines.linePos(offset);
    return { file: name, line, column: col };
  };
  const layout = { folder: dirname(path), offsets: new Map(), placeAt };
  const batches = splitIntoBatches(text);
  const converter = new Converter(layout, report, batches);
  const value = converter.convert(converter.parse({ offset: 0, text: batches.rest }), 0);
  return converter.usable ? new Located(value ?? {}, layout) : undefined;
}

function explain({ code, message, pos: [offset] }: YAMLError, text: string): string {
  if (code === 'MULTIPLE_DOCS') return 'a catalogue file holds one document; remove the "---"';
  const nearBrace = /[{}]/.test(text.slice(Math.max(0, offset - 1), offset + 1));
  return nearBrace ? `${message}; text with a placeholder needs quotes, as in "{here}/run.py"` : message;
}

/** The library's own conversion loses places and spellings, and searches the whole file for each alias. */
class Converter {
  usable = true;
  readonly #layout: Layout;
  readonly #report: Report;
  readonly #anchors = new Map<string, { value: unknown; size: number }>();
  readonly #batches: Batches;
  #size = 0;
  /** Where in the file the text starts that is being converted. */
  #base = 0;

  constructor(layout: Layout, report: Report, batches: Batches) {
    this.#layout = layout;
    this.#report = report;
    this.#batches = batches;
  }

  parse({ offset, text }: Batch): ParsedNode | null {
    const { contents, errors } = parseDocument(text, { uniqueKeys: false, prettyErrors: false });
    for (const error of errors) this.#report(this.#layout.placeAt(offset + error.pos[0]), explain(error, text));
    this.usable &&= errors.length === 0;
    this.#base = offset;
    return contents;
  }

  convert(node: ParsedNode | null, depth: number): unknown {
    if (!node || !this.usable) return null;
    if (++this.#size > MOST_VALUES || depth > MOST_DEPTH) {
      return this.#giveUp(node, `this file expands to over ${MOST_VALUES} values or ${MOST_DEPTH} levels`);
    }
    if (isAlias(node)) {
      const anchor = this.#anchors.get(node.source);
      if (!anchor)
        return this.#giveUp(
          node,
          `*${node.source} stands before or inside its own anchor; if it is a glob, put it in quotes`,
        );
      this.#size += anchor.size;
      return anchor.value;
    }
    const sizeBefore = this.#size;
    let value: unknown;
    if (isScalar(node)) value = Spelled.keep(node.value, node.source);
    else if (isSeq(node)) value = this.#convertList(node, depth);
    else value = this.#convertMap(node, depth);
    if (node.anchor) this.#anchors.set(node.anchor, { value, size: this.#size - sizeBefore });
    return value;
  }

  #convertList(node: YAMLSeq.Parsed, depth: number): unknown[] {
    const list: unknown[] = [];
    const offsets = new Map<string, number>();
    const addItems = (part: ParsedNode | null): void => {
      for (const item of isSeq(part) ? (part.items as ParsedNode[]) : []) {
        offsets.set(String(list.length), this.#base + item.range[0]);
        list.push(this.convert(item, depth + 1));
      }
    };
    addItems(node);
    if (this.#base === 0 && node.range[0] === this.#batches.listOffset) {
      for (const batch of this.#batches.later) addItems(this.parse(batch));
      this.#base = 0;
    }
    this.#layout.offsets.set(list, offsets);
    return list;
  }

  #convertMap(node: YAMLMap.Parsed, depth: number): unknown {
    const { items } = node;
    if (items.length === 1 && items[0].value === null) {
      const placeholder = `{${items[0].key}}`;
      this.#complain(node, `YAML reads ${placeholder} as a map; put the placeholder in quotes: "${placeholder}"`);
      return placeholder;
    }
    const values = new Map<string, unknown>();
    const offsets = new Map<string, number>();
    const merged: unknown[] = [];
    for (const pair of items) {
      const key = String(this.convert(pair.key, depth + 1));
      const value = this.convert(pair.value, depth + 1);
      const earlier = offsets.get(key);
      if (key === '<<') {
        merged.push(value);
      } else if (pair.value === null) {
        this.#complain(
          pair.key,
          `"${key}" has no value; if it belongs to the text before the comma, put that text in quotes`,
        );
      } else {
        if (earlier !== undefined)
          this.#complain(pair.key, `duplicate key "${key}", first given on line ${this.#layout.placeAt(earlier).line}`);
        values.set(key, value);
        offsets.set(key, this.#base + pair.key.range[0]);
      }
    }
    for (const source of merged.flat()) {
      if (!isRecord(source)) return this.#giveUp(node, '"<<" merges maps only');
      for (const [key, offset] of this.#layout.offsets.get(source) ?? []) {
        if (offsets.has(key)) continue;
        values.set(key, source[key]);
        offsets.set(key, offset);
      }
    }
    const map = Object.fromEntries(values);
    this.#layout.offsets.set(map, offsets);
    return map;
  }

  #complain(node: ParsedNode, message: string): void {
    this.#report(this.#layout.placeAt(this.#base + node.range[0]), message);
  }

  #giveUp(node: ParsedNode, message: string): null {
    this.#complain(node, message);
    this.usable = false;
    return null;
  }
}
