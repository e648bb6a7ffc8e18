import { type Box, growBox } from '../../../numerics/geometry.js';
import { bridgeGaps, cropPlane, type Plane } from '../../../numerics/plane.js';
import { readWindow } from '../formats/fits-image.js';
import type { Survey } from './survey.js';

/**
 * The image, and a copy with narrow blanks bridged. Islands and peaks are found in the copy, so that a bad column
 * through a source does not make it two. Fits use the image alone.
 */
export function readSearchWindow({ raster, bridgedPx }: Survey, box: Box): { image: Plane; bridged: Plane } {
  const wider = readWindow(raster, growBox(box, bridgedPx));
  return { image: cropPlane(wider, box), bridged: bridgeGaps(wider, box, bridgedPx) };
}
