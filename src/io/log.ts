import { fstatSync, readSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { withFile } from './binary.js';

const TAIL_BYTES = 4096;
const TAIL_LINES = 20;

/** The last lines of a log, however large it is, as a terminal would show them. */
export function logTail(path: string): string {
  return withFile(path, 'r', (descriptor) => {
    const buffer = Buffer.alloc(TAIL_BYTES);
    const length = readSync(descriptor, buffer, { position: Math.max(0, fstatSync(descriptor).size - TAIL_BYTES) });
    return lastLines(buffer.toString('utf8', 0, length));
  });
}

export function lastLines(output: string): string {
  const lines = stripVTControlCharacters(output.slice(-TAIL_BYTES)).trimEnd().split(/\r?\n/);
  return lines
    .slice(-TAIL_LINES)
    .map((line) => line.slice(line.lastIndexOf('\r') + 1))
    .join('\n');
}
