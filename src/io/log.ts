import { fstatSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { readAt, withFile } from './binary.js';

const TAIL_BYTES = 4096;
const TAIL_LINES = 20;

/** The last lines of a log, however large it is, as a terminal would show them. */
export function logTail(path: string): string {
  return lastLines(lastBytes(path, TAIL_BYTES));
}

/** The end of a file as text. */
export function lastBytes(path: string, mostBytes: number): string {
  return withFile(path, 'r', (descriptor) => {
    const { size } = fstatSync(descriptor);
    const end = Buffer.alloc(Math.min(size, mostBytes));
    return end.toString('utf8', 0, readAt(descriptor, end, size - end.length));
  });
}

export function lastLines(output: string): string {
  const lines = stripVTControlCharacters(output.slice(-TAIL_BYTES)).trimEnd().split(/\r?\n/);
  return lines
    .slice(-TAIL_LINES)
    .map((line) => line.slice(line.lastIndexOf('\r') + 1))
    .join('\n');
}
