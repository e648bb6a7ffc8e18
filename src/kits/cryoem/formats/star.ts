// STAR files, and mmCIF, which has the same grammar.
import { appendFileSync, writeFileSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { eachLine } from '../../../io/chunks.js';
import { parseNumber } from '../../../io/text-table.js';

/** A loop, or a block's single values as one row. */
export interface StarTable {
  path: string;
  /** Without `data_`. */
  block: string;
  /** Without the underscore. */
  labels: string[];
  rows: string[][];
}

const TOKEN = /'(.*?)'(?=\s|$)|"(.*?)"(?=\s|$)|#.*|\S+/g;
const KEYWORD = /^(_|data_|loop_$)/i;

function tokensOf(line: string): string[] {
  if (!/['"#]/.test(line)) return line.split(/\s+/);
  return Array.from(line.matchAll(TOKEN)).flatMap(([whole, single, double]) =>
    whole[0] === '#' ? [] : (single ?? double ?? whole),
  );
}

/** `onRow` may take a row of a loop, which is then not kept. Only in CIF may a row go over several lines. */
export async function readStar(
  path: string,
  onRow?: (table: StarTable, row: string[]) => boolean,
): Promise<StarTable[]> {
  const tables: StarTable[] = [];
  let block: string | undefined;
  let singles: StarTable | undefined;
  let loop: StarTable | undefined;
  let row: string[] = [];
  let text: string[] | undefined;
  let [hasRows, lineNumber] = [false, 0];
  const refuse = (flaw: string): never => {
    throw new InputError(`${path}:${lineNumber}: ${flaw}`);
  };
  const begin = (): StarTable => tables[tables.push({ path, block: block ?? '', labels: [], rows: [] }) - 1];
  const requireWhole = (): void => {
    if (row.length > 0)
      refuse(`a row has ${row.length} of ${loop?.labels.length} values, so the file is cut short or damaged`);
    if (singles && singles.rows[0].length < singles.labels.length)
      refuse(`_${singles.labels.at(-1)} has no value, so the file is cut short`);
  };
  const takeValues = (values: string[]): void => {
    if (!loop) {
      if (singles?.rows[0].push(values.join(' ')) !== singles?.labels.length || !singles)
        refuse(`"${values[0].slice(0, 40)}" belongs to no label`);
      return;
    }
    const { length } = loop.labels;
    hasRows = true;
    row = row.length > 0 ? row.concat(values) : values;
    if (row.length !== length && !loop.labels[0]?.includes('.'))
      refuse(`this row has ${row.length} values for ${length} labels, so the file is cut short or damaged`);
    while (row.length >= length) {
      const whole = row.length === length ? row : row.slice(0, length);
      row = row.slice(length);
      if (!onRow?.(loop, whole)) loop.rows.push(whole);
    }
  };
  const takeKeyword = ([word, ...rest]: string[]): void => {
    requireWhole();
    if (word[0] !== '_') {
      if (/^data_/i.test(word)) [block, singles] = [word.slice(5), undefined];
      [loop, hasRows] = [/^loop_/i.test(word) ? begin() : undefined, false];
      if (rest.length > 0 && KEYWORD.test(rest[0])) takeKeyword(rest);
    } else if (loop && !hasRows) {
      loop.labels.push(word.slice(1));
    } else {
      loop = undefined;
      singles ??= Object.assign(begin(), { rows: [[]] });
      singles.labels.push(word.slice(1));
      if (rest.length > 0) takeValues(rest);
    }
  };

  await eachLine(path, (raw, number) => {
    lineNumber = number;
    if (raw[0] === ';' && block !== undefined) {
      if (text) takeValues([text.join('\n')]);
      text = text ? undefined : [raw.slice(1)];
      return;
    }
    if (text) return void text.push(raw);
    const line = raw.trim();
    // Whatever stands before the first block is a title.
    if (!line || line[0] === '#' || (block === undefined && !/^(data|loop)_/i.test(line))) return;
    block ??= '';
    const tokens = tokensOf(line);
    if (
      KEYWORD.test(tokens[0]) &&
      !/^['"]/.test(line) &&
      (tokens.length === 1 || !/^data_/i.test(line) || KEYWORD.test(tokens[1]))
    )
      takeKeyword(tokens);
    else takeValues(tokens);
  });
  requireWhole();
  if (block === undefined) throw new InputError(`${path}: this is no STAR file, since no line starts with "data_"`);
  return tables;
}

/** The place of a label, whatever its letter case, or -1. */
export function columnOf({ labels }: StarTable, label: string): number {
  return labels.findIndex((each) => each.toLowerCase() === label.toLowerCase());
}

export function starNumber({ path, labels }: StarTable, row: readonly string[], column: number): number {
  const plain = Number(row[column]);
  const value =
    Number.isFinite(plain) && row[column] ? plain : parseNumber(row[column], () => `${path}: _${labels[column]}`);
  if (Number.isFinite(value)) return value;
  throw new InputError(`${path}: _${labels[column]} is "${row[column]}", which is not a finite number`);
}

export type StarRecord = Record<string, string | number | undefined>;

function formatValue(value: string | number): string {
  if (typeof value === 'number') return Number.isInteger(value) ? String(value) : value.toFixed(6);
  if (/[\n\r]|"\s/.test(value))
    throw new InputError(`the name ${JSON.stringify(value)} cannot be written in STAR; rename it`);
  return /^$|^[_#;'"]|\s/.test(value) ? `"${value}"` : value;
}

const BATCH_ROWS = 2000;

/** In RELION 3.1's layout. Each block is a loop, with the labels that its first record defines. */
export function writeStar(path: string, blocks: Record<string, Iterable<StarRecord>>): string {
  writeFileSync(path, '');
  for (const [block, records] of Object.entries(blocks)) {
    let lines = [`\n# version 30001\n\ndata_${block}\n\nloop_\n`];
    let labels: string[] | undefined;
    for (const record of records) {
      if (!labels) {
        labels = Object.keys(record).filter((label) => record[label] !== undefined);
        lines.push(...labels.map((label, index) => `_${label} #${index + 1}\n`));
      }
      if (lines.push(`${labels.map((label) => formatValue(record[label] ?? 0)).join(' ')}\n`) < BATCH_ROWS) continue;
      appendFileSync(path, lines.join(''));
      lines = [];
    }
    appendFileSync(path, lines.join(''));
  }
  return path;
}
