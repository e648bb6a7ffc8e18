import { median } from 'simple-statistics';
import type { Box } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import { createPlane, fillBox, type Plane } from '../../../numerics/plane.js';
import { readWindow, stripsOf } from '../formats/raster.js';
import type { SkyPlane } from '../formats/sky-plane.js';

const BOX_BEAMS = 20;
const LEAST_NEGATIVE_PIXELS = 500;
/** Half of such a box is negative, which leaves room for sources beside the least number. */
const LEAST_BOX_PX = 40;

/** The RMS of the negative pixels in boxes, which faint sources cannot inflate. It owes nothing to any finder. */
export class NegativeNoise {
  /** For each box, row by row. NaN where there are too few negative pixels. */
  readonly boxesJy: Float64Array;
  /** What stands in for those boxes. */
  readonly #typicalJy: number;
  readonly #xEdges: number[];
  readonly #yEdges: number[];

  constructor({ raster, beamPx }: SkyPlane) {
    const sidePx = Math.max(LEAST_BOX_PX, BOX_BEAMS * beamPx);
    [this.#xEdges, this.#yEdges] = [raster.width, raster.height].map((length) => {
      const count = Math.max(1, Math.round(length / sidePx));
      return Array.from({ length: count + 1 }, (_, edge) => Math.ceil((edge * length) / count));
    });
    const edges = this.#xEdges;
    const [squares, counts] = [0, 1].map(() => new Float64Array((edges.length - 1) * (this.#yEdges.length - 1)));
    for (const strip of stripsOf(raster)) {
      withScratch(() => {
        const { data, stride } = readWindow(raster, strip);
        for (let y = strip.y0; y < strip.y1; y++) {
          for (let column = 0, box = this.boxAt(0, y); column < edges.length - 1; column++, box++) {
            const start = (y - strip.y0) * stride;
            const [sum, count] = sumNegatives(data, start + edges[column], start + edges[column + 1]);
            squares[box] += sum;
            counts[box] += count;
          }
        }
      });
    }
    this.boxesJy = squares.map((sum, box) =>
      counts[box] >= LEAST_NEGATIVE_PIXELS ? Math.sqrt(sum / counts[box]) : Number.NaN,
    );
    const known = [...this.boxesJy].filter(Number.isFinite);
    this.#typicalJy = known.length > 0 ? median(known) : Number.NaN;
  }

  get isMeasured(): boolean {
    return this.#typicalJy > 0;
  }

  boxAt(x: number, y: number): number {
    const [column, row] = [placeAmong(this.#xEdges, x), placeAmong(this.#yEdges, y)];
    return row * (this.#xEdges.length - 1) + column;
  }

  at(x: number, y: number): number {
    return this.boxesJy[this.boxAt(x, y)] || this.#typicalJy;
  }

  /** Of whole rows. */
  draw(strip: Box): Plane {
    const plane = createPlane(strip);
    for (let row = placeAmong(this.#yEdges, strip.y0); this.#yEdges[row] < strip.y1; row++) {
      const [y0, y1] = this.#yEdges.slice(row);
      for (const [column, x1] of this.#xEdges.slice(1).entries()) {
        const x0 = this.#xEdges[column];
        fillBox(plane, { x0, y0, x1, y1 }, this.at(x0, y0));
      }
    }
    return plane;
  }
}

function placeAmong(edges: readonly number[], position: number): number {
  return Math.floor((Math.floor(position) * (edges.length - 1)) / edges[edges.length - 1]);
}

function sumNegatives(data: Plane['data'], start: number, end: number): [squares: number, count: number] {
  let squares = 0;
  let count = 0;
  for (let index = start; index < end; index++) {
    // Without a branch, which noise would mispredict half of the time.
    const isNegative = Number(data[index] < 0);
    squares += isNegative * (data[index] * data[index] || 0);
    count += isNegative;
  }
  return [squares, count];
}
