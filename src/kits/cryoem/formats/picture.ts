import { writeFileSync } from 'node:fs';
import { encode } from 'fast-png';
import { quantileOf } from '../../../numerics/quantiles.js';

/** Tiles in rows, with y upwards. Each row has its own scale of greys. */
export function writeTiles(path: string, rows: readonly (readonly ArrayLike<number>[])[], tileWidth: number): string {
  const tileHeight = rows[0][0].length / tileWidth;
  const [width, height] = [rows[0].length * tileWidth, rows.length * tileHeight];
  const data = new Uint8ClampedArray(width * height);
  for (const [row, tiles] of rows.entries()) {
    const values = Float64Array.from(tiles.flatMap((tile) => Array.from(tile)));
    const [black, white] = [quantileOf(values, 0.002), quantileOf(values, 0.998)];
    for (const [column, tile] of tiles.entries())
      for (let at = 0; at < tile.length; at++) {
        const line = (row + 1) * tileHeight - 1 - Math.floor(at / tileWidth);
        data[line * width + column * tileWidth + (at % tileWidth)] = (255 * (tile[at] - black)) / (white - black);
      }
  }
  writeFileSync(path, encode({ width, height, data, channels: 1, depth: 8 }));
  return path;
}
