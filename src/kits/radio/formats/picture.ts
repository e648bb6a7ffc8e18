// A sky as an 8-bit picture.
import { writeFileSync } from 'node:fs';
import { encode } from 'fast-png';

/** Black and white, in sigmas. Between them the scale is linear in the noise and logarithmic above it. */
const STRETCH = { from: Math.asinh(-3 / 2), to: Math.asinh(100 / 2) };
const GREYS = 254;
const BLANK = GREYS;
export const MARK = GREYS + 1;
const PALETTE = [
  ...Array.from({ length: GREYS }, (_, level) => Array<number>(3).fill(Math.round((255 * level) / (GREYS - 1)))),
  [24, 32, 72],
  [255, 128, 0],
];

export interface Picture {
  width: number;
  height: number;
  /** From the top row down. */
  data: Uint8Array;
}

/** With y upwards. Fewer `levels` make a smaller file. */
export function drawSky(
  width: number,
  height: number,
  sigmasAt: (x: number, y: number) => number,
  levels = GREYS,
): Picture {
  const data = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const share = (Math.asinh(sigmasAt(x, y) / 2) - STRETCH.from) / (STRETCH.to - STRETCH.from);
      const level = Math.floor((levels - 1) * Math.min(1, Math.max(0, share)));
      data[(height - 1 - y) * width + x] = Number.isNaN(share) ? BLANK : (level * (GREYS - 1)) / (levels - 1);
    }
  }
  return { width, height, data };
}

export function writePicture(path: string, picture: Picture): void {
  writeFileSync(path, encode({ ...picture, channels: 1, depth: 8, palette: PALETTE }, { zlib: { level: 1 } }), {
    flag: 'wx',
  });
}
