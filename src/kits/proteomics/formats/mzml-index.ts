// Indexed mzML: the document, then the byte offset of each spectrum and chromatogram, then a checksum.
import { createHash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { readChunks } from '../../../io/chunks.js';

export const MZML_NAMESPACE =
  'xmlns="http://psi.hupo.org/ms/mzml" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"';
const SCHEMA = 'http://psi.hupo.org/ms/mzml http://psidev.info/files/ms/mzML/xsd/mzML1.1.2_idx.xsd';
const INDEXED_TAG = /<(spectrum|chromatogram)\s(?:[^>]*?\s)?id\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const MOST_PROLOGUE_BYTES = 1 << 20;

/** Takes an `mzML` element in pieces that end between tags. Each character is one byte. */
export class IndexedMzml {
  readonly #descriptor: number;
  readonly #checksum = createHash('sha1');
  readonly #offsets: Record<string, string[]> = { spectrum: [], chromatogram: [] };
  #bytes = 0;

  constructor(path: string, declaration = '<?xml version="1.0" encoding="utf-8"?>') {
    this.#descriptor = openSync(path, 'w');
    this.#put(`${declaration}\n<indexedmzML ${MZML_NAMESPACE} xsi:schemaLocation="${SCHEMA}">\n`);
  }

  get spectra(): number {
    return this.#offsets.spectrum.length;
  }

  write(piece: string): void {
    for (const { 1: kind, 2: id, 3: singlyQuoted, index } of piece.matchAll(INDEXED_TAG)) {
      // A copy, since a slice would keep the whole piece in memory.
      const name = Buffer.from(id ?? singlyQuoted.replaceAll('"', '&quot;'), 'latin1').toString('latin1');
      this.#offsets[kind].push(`<offset idRef="${name}">${this.#bytes + index}</offset>\n`);
    }
    this.#put(piece);
  }

  finish(): void {
    this.#put('\n');
    const listOffset = this.#bytes;
    const indexes = Object.entries(this.#offsets).filter(([, { length }]) => length > 0);
    this.#put(`<indexList count="${indexes.length}">\n`);
    for (const [kind, offsets] of indexes) this.#put(`<index name="${kind}">\n${offsets.join('')}</index>\n`);
    this.#put(`</indexList>\n<indexListOffset>${listOffset}</indexListOffset>\n<fileChecksum>`);
    this.#put(`${this.#checksum.copy().digest('hex')}</fileChecksum>\n</indexedmzML>\n`);
    closeSync(this.#descriptor);
  }

  #put(text: string): void {
    const bytes = Buffer.from(text, 'latin1');
    this.#checksum.update(bytes);
    writeFileSync(this.#descriptor, bytes);
    this.#bytes += bytes.length;
  }
}

/** Copies the `mzML` element byte for byte under a new index, and gives the number of spectra. */
export async function indexMzml(source: string, target: string): Promise<number> {
  let file: IndexedMzml | undefined;
  let held = '';
  for await (const chunk of readChunks(source)) {
    held += chunk.toString('latin1');
    if (!file) {
      const start = held.search(/<mzML[\s>]/);
      if (start < 0 && held.length > MOST_PROLOGUE_BYTES) break;
      if (start < 0) continue;
      file = new IndexedMzml(target, /<\?xml.*?\?>/.exec(held.slice(0, start))?.[0]);
      held = held.slice(start);
    }
    const end = held.indexOf('</mzML>');
    if (end >= 0) {
      file.write(held.slice(0, end + '</mzML>'.length));
      file.finish();
      return file.spectra;
    }
    const lastTag = held.lastIndexOf('<');
    const whole = lastTag < 0 || held.includes('>', lastTag) ? held.length : lastTag;
    file.write(held.slice(0, whole));
    held = held.slice(whole);
  }
  throw new InputError(
    file
      ? `${source}: it is cut short, before "</mzML>"`
      : `${source}: this is not mzML; convert it, as with msconvert`,
  );
}
