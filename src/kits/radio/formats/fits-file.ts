import { fstatSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { readAt, withFile } from '../../../io/binary.js';
import { onUserPath } from '../../../io/files.js';
import { BLOCK_BYTES, CARD_BYTES, Header, paddedLength } from './fits-header.js';

/** A header and where its data start. */
export interface Hdu {
  header: Header;
  axes: number[];
  dataOffset: number;
}

/** 360,000 cards. The longest real histories hold a few tens of thousands. */
const MOST_HEADER_BLOCKS = 10_000;
const MOST_AXES = 999;
const FITS_SIGNATURE = 'SIMPLE  =';

function firstBytes(descriptor: number, position: number): string {
  const start = Buffer.alloc(FITS_SIGNATURE.length);
  return start.toString('latin1', 0, readAt(descriptor, start, position));
}

export function isFits(path: string): boolean {
  return onUserPath(path, () => withFile(path, 'r', (descriptor) => firstBytes(descriptor, 0) === FITS_SIGNATURE));
}

/** The first HDU that is `wanted`. Refuses a file that is not FITS, or holds less than its headers claim. */
export function findHdu(path: string, wanted: (hdu: Hdu) => boolean): Hdu | undefined {
  return onUserPath(path, () =>
    withFile(path, 'r', (descriptor) => {
      const start = firstBytes(descriptor, 0);
      if (start.startsWith('\x1f\x8b'))
        throw new InputError(`${path}: this file is compressed; unpack it with gunzip first`);
      if (start !== FITS_SIGNATURE) throw new InputError(`${path}: not a FITS file, which would start with "SIMPLE"`);
      const fileBytes = fstatSync(descriptor).size;
      for (let offset = 0; offset === 0 || firstBytes(descriptor, offset) === 'XTENSION='; ) {
        const hdu = readHdu(path, descriptor, offset);
        const { header, axes, dataOffset } = hdu;
        const values = axes.length === 0 ? 0 : axes.reduce((product, length) => product * length);
        const dataBytes =
          (Math.abs(header.number('BITPIX') ?? 8) / 8) *
          header.count('GCOUNT', 1) *
          (values + header.count('PCOUNT', 0));
        if (dataOffset + dataBytes > fileBytes) {
          throw header.refuse(
            `truncated: its header describes ${dataOffset + dataBytes} bytes, but it holds ${fileBytes}; copy it again`,
          );
        }
        if (wanted(hdu)) return hdu;
        offset = dataOffset + paddedLength(dataBytes);
      }
      return undefined;
    }),
  );
}

function readHdu(path: string, descriptor: number, offset: number): Hdu {
  const block = Buffer.alloc(BLOCK_BYTES);
  const cards: string[] = [];
  for (
    let index = 0;
    index < MOST_HEADER_BLOCKS && readAt(descriptor, block, offset + index * BLOCK_BYTES) === BLOCK_BYTES;
    index++
  ) {
    for (let start = 0; start < BLOCK_BYTES; start += CARD_BYTES) {
      const card = block.toString('latin1', start, start + CARD_BYTES);
      if (card.startsWith('END     ')) {
        const header = new Header(path, cards);
        const axes = Array.from({ length: Math.min(header.count('NAXIS'), MOST_AXES) }, (_, axis) =>
          header.count(`NAXIS${axis + 1}`),
        );
        return { header, axes, dataOffset: offset + (index + 1) * BLOCK_BYTES };
      }
      cards.push(card);
    }
  }
  throw new InputError(`${path}: truncated or damaged: a header has no END; copy it again`);
}
