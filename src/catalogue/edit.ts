// Changes values in YAML text, and leaves every other character as it is.
import {
  Document,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  type ParsedNode,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { KeyPath } from '../core/validate.js';
import { isRecord } from './located.js';

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

function childOf(node: Collection, key: string | number): ParsedNode | undefined {
  if (isSeq(node)) return node.items[Number(key)] as ParsedNode | undefined;
  return node.items.find((pair) => String(pair.key) === String(key))?.value ?? undefined;
}

/** The deepest node on the path, and the keys that lead on from it. */
function descend(text: string, path: KeyPath): { node: ParsedNode; rest: KeyPath; inFlow: boolean } {
  let node = parseDocument(text, { uniqueKeys: false }).contents as ParsedNode;
  let inFlow = false;
  for (const [depth, key] of path.entries()) {
    inFlow ||= isCollection(node) && Boolean(node.flow);
    const child = isCollection(node) ? childOf(node, key) : undefined;
    if (!child) return { node, rest: path.slice(depth), inFlow };
    node = child;
  }
  return { node, rest: [], inFlow };
}

/** Maps of plain values go on one line, as gates are usually written. */
function render(value: unknown, inFlow: boolean): string {
  if (typeof value !== 'object') return JSON.stringify(value);
  const document = new Document(value);
  visit(document, {
    Collection(_, node, ancestors) {
      node.flow = inFlow || (ancestors.length > 1 && isMap(node) && node.items.every((pair) => isScalar(pair.value)));
    },
  });
  return document.toString({ lineWidth: 0 }).trimEnd();
}

function splice(text: string, start: number, end: number, content: string): string {
  return text.slice(0, start) + content + text.slice(end);
}

function endOf(text: string, node: ParsedNode): number {
  const last = isCollection(node) && !node.flow ? node.items.at(-1) : undefined;
  if (last) return endOf(text, 'key' in last ? (last.value ?? last.key) : last);
  return node.range[0] + text.slice(node.range[0], node.range[1]).trimEnd().length;
}

function append(text: string, node: Collection, addition: object, inFlow: boolean): string {
  const rendered = render(addition, inFlow);
  if (node.flow) {
    const last = node.items.at(-1);
    const at = last ? endOf(text, 'key' in last ? (last.value ?? last.key) : last) : node.range[0] + 1;
    return splice(text, at, at, (last ? ', ' : '') + rendered.slice(1, -1).trim());
  }
  const start = node.range[0];
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const indent = ' '.repeat(start - text.lastIndexOf('\n', start) - 1);
  const end = endOf(text, node);
  const lineEnd = end + text.slice(end).search(/\r?\n|$/);
  return splice(
    text,
    lineEnd,
    lineEnd,
    rendered
      .split('\n')
      .map((line) => newline + indent + line)
      .join(''),
  );
}

/** Merges a value into the text at a path, key by key. Gives nothing if an alias or a placeholder stands in the way. */
export function mergeIntoYaml(text: string, path: KeyPath, value: unknown): string | undefined {
  const { node, rest, inFlow } = descend(text, path);
  if (rest.length === 0 && (isRecord(value) ? isMap(node) : Array.isArray(value) && isSeq(node))) {
    return Object.entries(value as object).reduce<string | undefined>(
      (edited, [key, item]) => edited && mergeIntoYaml(edited, [...path, isSeq(node) ? Number(key) : key], item),
      text,
    );
  }
  const nested = rest.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
  if (rest.length > 0 && isCollection(node)) return append(text, node, nested as object, inFlow);
  if (rest.length === 0 && isScalar(node) && node.value === value) return text;
  const isEmpty = isScalar(node) && node.value === null;
  if (rest.length > 0 && !isEmpty) return undefined;
  const [start, end] = [node.range[0], endOf(text, node)];
  const [before, after] = [/\s/.test(text[start - 1]) ? '' : ' ', text[end] === '#' ? ' ' : ''];
  const [, headerComment = ''] = /^[>|][-+\d]*([ \t]+#.*)/.exec(text.slice(start, end)) ?? [];
  return splice(text, start, end, before + render(nested, true) + headerComment + after);
}

export function commentsOf(text: string): string[] {
  return [...new Lexer().lex(text)].filter((token) => token.startsWith('#'));
}
