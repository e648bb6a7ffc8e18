// Tables of delimited text, as programs and spreadsheets save them.
import { InputError } from '../../../core/errors.js';
import { readChunks } from '../../../io/chunks.js';
import { decodeText } from '../../../io/files.js';
import { CellNumbers } from './cell-numbers.js';
import { Scanner } from './scanner.js';
import { type Candidates, MOST_TITLE_LINES, type Row, type RowOptions } from './table.js';

const SEPARATORS = Buffer.from('\t,;|');
const SEMICOLON = SEPARATORS[2];
const SAMPLED_ROWS = 200;
const MOST_ROW_BYTES = 16 << 20;
const BOM = /^\ufeff/;

interface Layout {
  path: string;
  separator: number;
  header: string[];
  /** The start of the file. */
  head: Buffer;
  /** Where the rows start. */
  skippedBytes: number;
  headerLine: number;
}

function sampleCells({ head, separator, skippedBytes }: Layout, columns: readonly number[]): string[] {
  const scanner = new Scanner(separator);
  const cells: string[] = [];
  scanner.append(head.subarray(skippedBytes));
  while (scanner.line < SAMPLED_ROWS && scanner.next(false))
    cells.push(...columns.map((column) => scanner.text(column)));
  return cells;
}

async function scan(
  layout: Layout,
  columns: readonly number[],
  visit: (row: Row) => void,
  { spills, mayLack = [] }: RowOptions = {},
): Promise<void> {
  const { path, separator, header, skippedBytes, headerLine } = layout;
  const scanner = new Scanner(separator);
  const numbers = new CellNumbers(sampleCells(layout, columns), separator === SEMICOLON);
  const { trustsPoints } = numbers;
  const place = (): string => `${path}:${headerLine + scanner.line}`;
  const places = header.map((name) => (): string => `${place()}, column "${name}"`);
  const row: Row = {
    text: (column) => scanner.text(column),
    number(column) {
      if (column < 0) return Number.NaN;
      const value = trustsPoints ? scanner.decimal(column) : Number.NaN;
      return Number.isNaN(value)
        ? numbers.read(scanner.text(column), places[column])
        : numbers.note(value, places[column]);
    },
    rest: (column) => scanner.cells(column).filter(Boolean),
    place,
  };
  const namedWidth = header.findLastIndex(Boolean) + 1;
  const neededWidth = Math.max(...columns.filter((column) => !mayLack.includes(column))) + 1;
  // Excel leaves out empty cells at the end of a row, but a file that stops in mid-row was cut short.
  const fits = (): boolean =>
    scanner.width > header.length
      ? spills || !scanner.cells(header.length).some(Boolean)
      : scanner.width >= (scanner.isEnded ? neededWidth : namedWidth);
  const visitRows = (isLast: boolean): void => {
    while (scanner.next(isLast)) {
      if (scanner.isNoRow()) continue;
      if (!fits())
        throw new InputError(`${place()}: this row has ${scanner.width} cells, but the header names ${namedWidth}`);
      visit(row);
    }
    if (scanner.bytes.length - scanner.position > (isLast ? 0 : MOST_ROW_BYTES))
      throw new InputError(`${path}:${headerLine + scanner.nextLine}: this row never ends; look for an unclosed quote`);
  };
  let toSkip = skippedBytes;
  for await (const chunk of readChunks(path)) {
    scanner.append(chunk.subarray(toSkip));
    toSkip = Math.max(0, toSkip - chunk.length);
    visitRows(false);
  }
  visitRows(true);
  numbers.finish();
}

async function readHead(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of readChunks(path)) if (chunks.push(chunk) === 2) break;
  return Buffer.concat(chunks);
}

export async function openDelimited(path: string): Promise<Candidates> {
  const head = await readHead(path);
  decodeText(path, head.subarray(0, 1024));
  const split = (line: string, separator: number): string[] => {
    const scanner = new Scanner(separator);
    scanner.append(Buffer.from(line));
    return scanner.next(true) ? scanner.cells() : [];
  };
  const lines = head.toString('latin1').matchAll(/([^\r\n]*)(\r\n|\r|\n|$)/g);
  const asText = (line = ''): string => Buffer.from(line, 'latin1').toString().replace(BOM, '');

  return (function* () {
    let [current, headerLine] = [lines.next().value, 1];
    while (current && headerLine <= MOST_TITLE_LINES) {
      const [line, following] = [asText(current[1]), lines.next().value];
      const skippedBytes = current.index + current[0].length;
      for (const separator of line.trim() ? SEPARATORS : []) {
        const header = split(line, separator);
        // R gives each row a quoted name, and the header none for that column.
        const firstRow = asText(following?.[1]);
        if (line[0] === '"' && /^"\d+"/.test(firstRow) && split(firstRow, separator).length === header.length + 1)
          header.unshift('');
        const layout = { path, separator, header, head, skippedBytes, headerLine };
        yield { header, each: (columns, visit, options) => scan(layout, columns, visit, options) };
      }
      [current, headerLine] = [following, headerLine + 1];
    }
  })();
}
