import type { Box } from './geometry.js';
import { type Runs, uniteRuns } from './regions.js';

/** A corner that was computed from a pixel's centre comes back about this far from it. */
const ROW_SLACK_PX = 1e-7;
/** Far more, since that step moves a shallow edge far along the row. */
const SLACK_PX = 1e-3;

/** The pixels of a box whose centres lie in a polygon or on its outline, in reading order. */
export function polygonRuns(corners: readonly (readonly [x: number, y: number])[], box: Box): Runs {
  const edges = corners.map((from, index) => [...from, ...corners[(index + 1) % corners.length]]);
  const spansAt = (y: number): number[][] => {
    const crossings = edges
      .filter(([, y0, , y1]) => y0 <= y !== y1 <= y)
      .map(([x0, y0, x1, y1]) => x0 + ((x1 - x0) * (y - y0)) / (y1 - y0))
      .sort((a, b) => a - b);
    return crossings.flatMap((x, index) => (index % 2 ? [] : [[x, crossings[index + 1]]]));
  };
  // Just above and just below each row, so that an edge along it counts from either side.
  const [below, above] = [-ROW_SLACK_PX, ROW_SLACK_PX].map((offset) => {
    const runs: number[] = [];
    for (let y = box.y0; y < box.y1; y++) {
      for (const [from, to] of spansAt(y + offset)) {
        const [x0, x1] = [
          Math.max(box.x0, Math.ceil(from - SLACK_PX)),
          Math.min(box.x1, Math.floor(to + SLACK_PX) + 1),
        ];
        if (x0 < x1) runs.push(y, x0, x1, 1);
      }
    }
    return Int32Array.from(runs);
  });
  return uniteRuns(below, above);
}
