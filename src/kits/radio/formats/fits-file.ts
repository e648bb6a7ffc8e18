import { fstatSync } from 'node:fs';
import { product } from 'simple-statistics';
import { InputError } from '../../../core/errors.js';
import { readAt, withFile } from '../../../io/binary.js';
import { onUserPath } from '../../../io/files.js';
import { BLOCK_BYTES, CARD_BYTES, Header, paddedLength } from './fits-header.js';

/** A header and where its data start. */
export interface Hdu {
  header: Header;
  axes: number[];
  /** The file that holds the data. It is the header's own, unless that had to be unpacked. */
  path: string;
  dataOffset: number;
}

/** 360,000 cards. The longest real histories hold a few tens of thousands. */
const MOST_HEADER_BLOCKS = 10_000;
const MOST_AXES = 999;
const NEVER_INHERITED = /^(SIMPLE|BITPIX|NAXIS|BSCALE|BZERO|BLANK|[PG]COUNT)/;
export const GZIP_SIGNATURE = '\x1f\x8b';
export const FITS_SIGNATURE = 'SIMPLE  =';

function firstBytes(descriptor: number, position: number): string {
  const start = Buffer.alloc(FITS_SIGNATURE.length);
  return start.toString('latin1', 0, readAt(descriptor, start, position));
}

export function startsWith(path: string, signature: string): boolean {
  return onUserPath(path, () => withFile(path, 'r', (descriptor) => firstBytes(descriptor, 0).startsWith(signature)));
}

export function notFits(name: string): InputError {
  return new InputError(`${name}: not a FITS file, which would start with "SIMPLE"`);
}

/**
 * The first HDU that is `wanted`. Refuses a file that is not FITS, or holds less than its headers claim.
 * Messages call the file `name`.
 */
export function findHdu(path: string, wanted: (hdu: Hdu) => boolean, name = path): Hdu | undefined {
  return onUserPath(name, () =>
    withFile(path, 'r', (descriptor) => {
      if (firstBytes(descriptor, 0) !== FITS_SIGNATURE) throw notFits(name);
      let heritable: string[] = [];
      const fileBytes = fstatSync(descriptor).size;
      for (let offset = 0; offset === 0 || firstBytes(descriptor, offset) === 'XTENSION='; ) {
        const { cards, dataOffset } = readCards(name, descriptor, offset);
        if (offset === 0) heritable = cards.filter((card) => !NEVER_INHERITED.test(card));
        const own = new Header(name, cards);
        const header = own.text('INHERIT') === 'true' ? new Header(name, [...cards, ...heritable]) : own;
        const axes = axisLengths(header, 'NAXIS');
        const values = axes.length === 0 ? 0 : product(axes);
        const dataBytes =
          (Math.abs(header.number('BITPIX') ?? 8) / 8) *
          header.count('GCOUNT', 1) *
          (values + header.count('PCOUNT', 0));
        if (dataOffset + dataBytes > fileBytes) {
          throw header.refuse(
            `truncated: its header describes ${dataOffset + dataBytes} bytes, but it holds ${fileBytes}; copy it again`,
          );
        }
        const hdu = { header, axes, path, dataOffset };
        if (wanted(hdu)) return hdu;
        offset = dataOffset + paddedLength(dataBytes);
      }
      return undefined;
    }),
  );
}

export function axisLengths(header: Header, keyword: 'NAXIS' | 'ZNAXIS'): number[] {
  const length = Math.min(header.count(keyword), MOST_AXES);
  return Array.from({ length }, (_, axis) => header.count(`${keyword}${axis + 1}`));
}

function readCards(name: string, descriptor: number, offset: number): { cards: string[]; dataOffset: number } {
  const block = Buffer.alloc(BLOCK_BYTES);
  const cards: string[] = [];
  for (
    let index = 0;
    index < MOST_HEADER_BLOCKS && readAt(descriptor, block, offset + index * BLOCK_BYTES) === BLOCK_BYTES;
    index++
  ) {
    for (let start = 0; start < BLOCK_BYTES; start += CARD_BYTES) {
      const card = block.toString('latin1', start, start + CARD_BYTES);
      if (card.startsWith('END     ')) return { cards, dataOffset: offset + (index + 1) * BLOCK_BYTES };
      cards.push(card);
    }
  }
  throw new InputError(`${name}: truncated or damaged: a header has no END; copy it again`);
}
