// Noise never stays at one value for several beams, so such a run is padding.
import type { Box } from '../../../numerics/geometry.js';
import { withScratch } from '../../../numerics/memory.js';
import { type Raster, readWindow } from './raster.js';

const PADDING_BEAMS = 4;
const LEAST_PADDING_PX = 16;

export function withPaddingBlank(raster: Raster, beamPx: number): Raster {
  const constantRunPx = Math.max(LEAST_PADDING_PX, Math.ceil(PADDING_BEAMS * beamPx));
  const values = edgeProbes(raster, constantRunPx).map((probe) => constantValue(raster, probe));
  return { ...raster, constantRunPx, padding: values.find((value) => value !== undefined) };
}

/** Lines along the ends and the middle of each edge. A rim of any shape covers one of them. */
function edgeProbes({ width, height }: Raster, lengthPx: number): Box[] {
  const starts = (sidePx: number): number[] =>
    sidePx < lengthPx ? [] : [0, (sidePx - lengthPx) >> 1, sidePx - lengthPx];
  return [
    ...[0, height - 1].flatMap((y0) => starts(width).map((x0) => ({ x0, y0, x1: x0 + lengthPx, y1: y0 + 1 }))),
    ...[0, width - 1].flatMap((x0) => starts(height).map((y0) => ({ x0, y0, x1: x0 + 1, y1: y0 + lengthPx }))),
  ];
}

function constantValue(raster: Raster, line: Box): number | undefined {
  return withScratch(() => {
    const { data, width, height, stride } = readWindow(raster, line);
    for (let index = 1; index < width * height; index++)
      if (data[width > 1 ? index : index * stride] !== data[0]) return undefined;
    return data[0];
  });
}
