import { InputError } from '../../../core/errors.js';
import { type Box, type Covariance, tileBox } from '../../../numerics/geometry.js';
import { type Raster, rasterBox } from '../formats/fits-image.js';
import type { RadioImage } from '../formats/radio-image.js';
import { fullWidths, gaussianArea, toPixelShape } from '../model/beam.js';
import { Wcs, type WcsParameters } from '../model/wcs.js';
import type { FindParameters } from '../parameters.js';

/** What every task of one search needs to know. All sizes follow from the beam. */
export interface Survey {
  raster: Raster;
  wcs: WcsParameters;
  /** In pixels. A synthesised beam has the same shape all over the image's plane. */
  beam: Covariance;
  /** The side of the cells in which noise is measured. */
  cellPx: number;
  detectionSigma: number;
  islandSigma: number;
  leastIslandPixels: number;
  /** How far beyond an island its fit reaches. */
  marginPx: number;
  /** The widest blank that an island reaches across. */
  bridgedPx: number;
}

const CELL_BEAMS = 4;
const LEAST_CELL_PX = 16;
const DEFAULT_ISLAND_SIGMA = 3;
/** A point source that just reaches 5 sigma covers half a beam above 3 sigma; a lone hot pixel does not. */
const LEAST_ISLAND_BEAMS = 1 / 3;
/** Fitting only the pixels above the threshold would make faint sources too wide and too bright. */
const MARGIN_BEAMS = 0.6;
const BRIDGED_BEAMS = 1.5;
/** With fewer beams than this, one source is most of the image and the noise cannot be told from it. */
const LEAST_IMAGE_BEAMS = 10;

export function planSurvey({ raster, wcs, beam: skyBeam }: RadioImage, parameters: FindParameters): Survey {
  const beam = toPixelShape(skyBeam, new Wcs(wcs).referenceScale);
  const { mean } = fullWidths(beam);
  if (raster.width * raster.height < LEAST_IMAGE_BEAMS * gaussianArea(beam)) {
    throw new InputError(
      `${raster.path}: it covers under ${LEAST_IMAGE_BEAMS} beams, too few to measure the noise; cut out a larger image`,
    );
  }
  const cellPx = Math.max(LEAST_CELL_PX, 4 * Math.round((CELL_BEAMS * mean) / 4));
  return {
    raster,
    wcs,
    beam,
    cellPx,
    detectionSigma: parameters.detection_sigma,
    islandSigma: parameters.island_sigma ?? Math.min(DEFAULT_ISLAND_SIGMA, parameters.detection_sigma),
    leastIslandPixels: Math.floor(LEAST_ISLAND_BEAMS * gaussianArea(beam)),
    marginPx: Math.ceil(MARGIN_BEAMS * mean),
    bridgedPx: Math.ceil(BRIDGED_BEAMS * mean),
  };
}

export interface TileSize {
  widthPx: number;
  pixels: number;
}

/** Wide, because rows are contiguous on disk; small, so that a tile's few planes stay near the cache. */
export const DEFAULT_TILE: TileSize = { widthPx: 4096, pixels: 1 << 19 };

/** Tiles of whole cells, but for the image's edge. They depend on the image alone, and no product depends on them. */
export function tilesOf({ raster, cellPx }: Survey, { widthPx, pixels }: TileSize): Box[] {
  const wholeCells = (lengthPx: number): number => Math.ceil(lengthPx / cellPx) * cellPx;
  const width = wholeCells(Math.min(widthPx, raster.width));
  return tileBox(rasterBox(raster), width, wholeCells(pixels / width));
}
