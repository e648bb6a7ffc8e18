import { type Box, type Covariance, type Matrix, matrixDeterminant, tileBox } from '../../../numerics/geometry.js';
import type { Channel } from '../formats/radio-image.js';
import { type Raster, rasterBox, toLattice } from '../formats/raster.js';
import { type Beam, fullWidths, gaussianArea, toPixelShape } from '../model/beam.js';
import { PROJECTIONS } from '../model/projections.js';
import { Wcs, type WcsParameters } from '../model/wcs.js';
import { type FindParameters, islandSigma } from '../parameters.js';

/** What every task of one search needs to know. All sizes follow from the beam. */
export interface Survey {
  raster: Raster;
  wcs: WcsParameters;
  /** In pixels, at the image's centre. See `beamAt`. */
  beam: Covariance;
  skyBeam: Beam;
  profile: FindParameters['profile'];
  /** Pixels half a beam apart hold all that the image says about its noise and its wide emission. */
  latticePx: number;
  /** The side of the cells in which noise is measured. */
  cellPx: number;
  detectionSigma: number;
  islandSigma: number;
  leastIslandPixels: number;
  /** How far beyond a small island its fit reaches. */
  marginPx: number;
  /** The widest blank that an island reaches across. */
  bridgedPx: number;
}

/** Four beams. */
const CELL_SAMPLES = 8;
const LEAST_CELL_PX = 16;
/** A point source that just reaches 5 sigma covers half a beam above 3 sigma; a lone hot pixel does not. */
const LEAST_ISLAND_BEAMS = 1 / 3;
/** Fitting only the pixels above the threshold would make faint sources too wide and too bright. */
const MARGIN_BEAMS = 0.6;
const BRIDGED_BEAMS = 1.5;
/** Reached only within a degree of a projection's pole, where no Gaussian describes a source. */
const MOST_STRETCH = 60;

export function planSurvey({ raster, beam: skyBeam }: Channel, wcs: WcsParameters, parameters: FindParameters): Survey {
  const beam = toPixelShape(skyBeam, beamScale(wcs, raster.width / 2, raster.height / 2));
  const { mean } = fullWidths(beam);
  const latticePx = Math.max(1, Math.round(mean / 2));
  return {
    raster,
    wcs,
    beam,
    skyBeam,
    profile: parameters.profile,
    latticePx,
    cellPx: Math.max(LEAST_CELL_PX, CELL_SAMPLES * latticePx),
    detectionSigma: parameters.detection_sigma,
    islandSigma: islandSigma(parameters),
    leastIslandPixels: Math.floor(LEAST_ISLAND_BEAMS * gaussianArea(beam)),
    marginPx: Math.ceil(MARGIN_BEAMS * mean),
    bridgedPx: Math.ceil(BRIDGED_BEAMS * mean),
  };
}

/**
 * The scale under which the header's beam is seen at a pixel. A synthesised beam has the same shape all over a zenithal
 * image's plane. Any other image was gridded from the sky, where the beam is the same and the pixels are not.
 */
export function beamScale(parameters: WcsParameters, x: number, y: number): Matrix {
  const wcs = new Wcs({ ...parameters, galactic: false });
  if (PROJECTIONS[parameters.projection].zenithal) return wcs.referenceScale;
  const scale = wcs.scaleAt(x, y);
  const stretch = Math.abs(matrixDeterminant(wcs.referenceScale) / matrixDeterminant(scale));
  return stretch < MOST_STRETCH ? scale : wcs.referenceScale;
}

export function beamAt({ beam, skyBeam, wcs }: Survey, x: number, y: number): Covariance {
  return PROJECTIONS[wcs.projection].zenithal ? beam : toPixelShape(skyBeam, beamScale(wcs, x, y));
}

export function latticeOf({ raster, latticePx }: Survey): Raster {
  return toLattice(raster, latticePx);
}

/** No product depends on it. */
export interface TileSize {
  widthPx: number;
  pixels: number;
}

/** Wide, because rows are contiguous on disk; small, so that a tile's few planes stay near the cache. */
export const DEFAULT_TILE: TileSize = { widthPx: 16_384, pixels: 1 << 19 };

/** On the lattice, every kind of cell divides this. */
export const BLOCK_SAMPLES = 32;

/** Tiles of about one size, made of whole blocks but for the image's edge. A task that reads a border gets squarer ones. */
export function tilesOf(raster: Raster, { widthPx, pixels }: TileSize, border = 0, block = 4): Box[] {
  const wholeBlocks = (length: number): number => Math.ceil(length / block) * block;
  const widest = Math.min(widthPx, Math.max(Math.sqrt(pixels), pixels / (12 * border)));
  const width = wholeBlocks(raster.width / Math.ceil(raster.width / widest));
  return raster.width > 0 ? tileBox(rasterBox(raster), width, wholeBlocks(pixels / width)) : [];
}

export function latticeTiles(survey: Survey, size: TileSize, borderSamples: number): Box[] {
  return tilesOf(latticeOf(survey), size, borderSamples, BLOCK_SAMPLES);
}

/** Whole rows, which are written in one call. */
export function strips(raster: Raster, { pixels }: TileSize): Box[] {
  return tilesOf(raster, { widthPx: raster.width, pixels: pixels / 2 }, 0, 1);
}
