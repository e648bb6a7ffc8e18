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
}

const CELL_BEAMS = 4;
const LEAST_CELL_PX = 16;
const WIDEST_BEAM_PX = 200;
const DEFAULT_ISLAND_SIGMA = 3;
/** A point source that just reaches 5 sigma covers half a beam above 3 sigma; a lone hot pixel does not. */
const LEAST_ISLAND_BEAMS = 1 / 3;
/** Fitting only the pixels above the threshold would make faint sources too wide and too bright. */
const MARGIN_BEAMS = 0.6;

export function planSurvey({ raster, wcs, beam: skyBeam }: RadioImage, parameters: FindParameters): Survey {
  const beam = toPixelShape(skyBeam, new Wcs(wcs).referenceScale);
  const { major, mean } = fullWidths(beam);
  if (!(major <= WIDEST_BEAM_PX)) {
    const remedy = 'BMAJ and BMIN must be in degrees, or give --beam-arcsec';
    throw new InputError(
      `${raster.path}: the beam is ${Math.round(major)} pixels wide, and the limit is ${WIDEST_BEAM_PX}; ${remedy}`,
    );
  }
  const cellPx = Math.max(LEAST_CELL_PX, 4 * Math.round((CELL_BEAMS * mean) / 4));
  return {
    // Noise never stays at one value for several beams, so such a run is padding.
    raster: { ...raster, constantRunPx: Math.max(LEAST_CELL_PX, Math.ceil(CELL_BEAMS * major)) },
    wcs,
    beam,
    cellPx,
    detectionSigma: parameters.detection_sigma,
    islandSigma: parameters.island_sigma ?? Math.min(DEFAULT_ISLAND_SIGMA, parameters.detection_sigma),
    leastIslandPixels: Math.floor(LEAST_ISLAND_BEAMS * gaussianArea(beam)),
    marginPx: Math.ceil(MARGIN_BEAMS * mean),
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
