// A long arc may have a single peak, but no Gaussian bends. So it is cut into parts that are nearly straight.
import { type Covariance, determinant, toAxes } from '../../../../numerics/geometry.js';
import { joinPixels } from '../../../../numerics/pixels.js';
import { columnOf, type Plane, rowOf } from '../../../../numerics/plane.js';
import type { Basin } from '../../../../numerics/watershed.js';
import { gaussianArea } from '../../model/beam.js';

/** The few Gaussians that one peak is allowed can follow a smaller arc. */
const LEAST_CUT_BEAMS = 80;
/** Of the ellipse with the same moments. A rectangle fills 0.95 of it, and a triangle 0.83. */
const LEAST_FILL = 0.75;

export function cutAtBends(basin: Basin, relief: Plane, beam: Covariance): Basin[] {
  const { pixels } = basin;
  if (pixels.length < LEAST_CUT_BEAMS * Math.max(1, gaussianArea(beam))) return [basin];
  const { x, y, shape } = momentsOf(basin, relief);
  if (pixels.length > LEAST_FILL * 4 * Math.PI * Math.sqrt(determinant(shape))) return [basin];
  const { angleRad } = toAxes(shape);
  const [alongX, alongY] = [Math.cos(angleRad), Math.sin(angleRad)];
  const side = (pixel: number): boolean =>
    (columnOf(relief, pixel) - x) * alongX + (rowOf(relief, pixel) - y) * alongY > 0;
  return [side(basin.peak), !side(basin.peak)].flatMap((wanted) => {
    const half = joinPixels([pixels.filter((pixel) => side(pixel) === wanted)]);
    const peak = half.reduce((a, b) => (relief.data[b] > relief.data[a] ? b : a));
    return cutAtBends({ peak, pixels: half }, relief, beam);
  });
}

function momentsOf({ pixels }: Basin, plane: Plane): { x: number; y: number; shape: Covariance } {
  let [x, y, xx, xy, yy] = [0, 0, 0, 0, 0];
  for (const pixel of pixels) {
    const column = columnOf(plane, pixel);
    const row = rowOf(plane, pixel);
    x += column;
    y += row;
    xx += column * column;
    xy += column * row;
    yy += row * row;
  }
  [x, y, xx, xy, yy] = [x, y, xx, xy, yy].map((sum) => sum / pixels.length);
  return { x, y, shape: { xx: xx - x * x, xy: xy - x * y, yy: yy - y * y } };
}
