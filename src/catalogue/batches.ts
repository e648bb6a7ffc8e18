// The YAML library's trees take a hundred times the memory of their text, and collecting them would take a third of the
// time to plan a long catalogue. So a long list of experiments is parsed in batches, whose trees die young.

const BATCH_CHARACTERS = 16_384;
const FIRST_ITEM = /^experiments:[ \t]*(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*( *)-\s/m;

export interface Batch {
  offset: number;
  text: string;
}

export interface Batches {
  /** The file with the later batches blanked out, so that all else keeps its place. */
  rest: string;
  /** Of the list that the later batches continue. */
  listOffset?: number;
  later: Batch[];
}

/** All that belongs to an item is indented further than its dash, so a line that is not begins another, or ends the list. */
export function splitIntoBatches(text: string): Batches {
  const first = FIRST_ITEM.exec(text);
  if (!first) return { rest: text, later: [] };
  const indent = first[1];
  const listOffset = first.index + first[0].length - 2;
  const find = (pattern: string, from: number): number => {
    const search = new RegExp(pattern, 'g');
    search.lastIndex = from;
    return (search.exec(text)?.index ?? text.length - 1) + 1;
  };
  const end = find(String.raw`\n(?!${indent}-\s)[^\s#]`, listOffset);
  const starts: number[] = [];
  for (let start = listOffset; ; starts.push(start)) {
    start = find(String.raw`\n${indent}-\s`, start + BATCH_CHARACTERS);
    if (start >= end) break;
  }
  if (starts.length === 0) return { rest: text, later: [] };
  return {
    rest: `${text.slice(0, starts[0])}${'#'.padEnd(end - starts[0] - 1)}\n${text.slice(end)}`,
    listOffset,
    later: starts.map((offset, index) => ({ offset, text: text.slice(offset, starts[index + 1] ?? end) })),
  };
}
