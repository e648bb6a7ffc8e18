import { closeSync, openSync, readSync, writeSync } from 'node:fs';

export function withFile<Result>(path: string, flags: string, work: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags);
  try {
    return work(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Fills the buffer, or as much of it as the file allows, and returns the number of bytes read. */
export function readAt(descriptor: number, buffer: Uint8Array, position: number): number {
  let filled = 0;
  for (let count = -1; filled < buffer.length && count !== 0; filled += count) {
    count = readSync(descriptor, buffer, filled, buffer.length - filled, position + filled);
  }
  return filled;
}

/** A write may stop short, as on a disk that is nearly full; the next then fails with the reason. */
export function writeAt(descriptor: number, buffer: Uint8Array, position: number): void {
  for (let written = 0; written < buffer.length; ) {
    written += writeSync(descriptor, buffer, written, buffer.length - written, position + written);
  }
}
