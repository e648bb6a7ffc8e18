import type { Covariance } from '../../../../numerics/geometry.js';
import type { Wcs } from '../../model/wcs.js';
import { packModel } from '../model.js';
import { GAUSSIAN_COLUMNS, SOURCE_COLUMNS } from '../products/columns.js';
import type { Source } from './associate.js';
import { describe } from './describe.js';

export interface MeasuredIsland {
  id: number;
  beam: Covariance;
  sources: Source[];
  columns: number[];
}

/** Rows, one after another, in the order of `columns.ts`. Source and Gaussian ids count from 0 within the batch. */
export interface Rows {
  sources: Float64Array;
  gaussians: Float64Array;
  /** The Gaussians in pixels. */
  model: Float64Array;
}

class RowWriter {
  readonly values: Float64Array;
  #filled = 0;

  constructor(length: number) {
    this.values = new Float64Array(length);
  }

  write(...lists: readonly number[][]): void {
    for (const list of lists)
      for (let index = 0; index < list.length; index++) this.values[this.#filled++] = list[index];
  }
}

/** `spectra` holds each source's further columns, if there are any. */
export function toRows(islands: readonly MeasuredIsland[], spectra: number[][], wcs: Wcs): Rows {
  const allSources = islands.flatMap(({ sources }) => sources);
  const allParts = allSources.flatMap(({ parts }) => parts);
  const sourceRows = new RowWriter(allSources.length * (SOURCE_COLUMNS.length + (spectra[0]?.length ?? 0)));
  const gaussianRows = new RowWriter(allParts.length * GAUSSIAN_COLUMNS.length);
  let [sourceId, gaussianId] = [0, 0];
  for (const { id, beam, sources, columns } of islands) {
    for (const { parts, whole, summit } of sources) {
      const isMultiple = parts.length > 1;
      const code = (isMultiple ? 'M' : sources.length > 1 ? 'C' : 'S').charCodeAt(0);
      const overall = describe(whole, beam, wcs);
      const { position } = overall;
      const highest = isMultiple ? wcs.toSky(summit.x, summit.y) : undefined;
      sourceRows.write(
        [sourceId, id],
        position,
        overall.totalFlux,
        isMultiple ? [summit.amplitude, whole.rms] : overall.peakFlux,
        highest ? [highest[0], position[1], highest[1], position[3]] : position,
        overall.shapes,
        columns,
        [code],
        spectra[sourceId] ?? [],
      );
      for (const part of parts) {
        const own = isMultiple ? describe(part, beam, wcs) : overall;
        const ids = [gaussianId++, id, sourceId, 0];
        gaussianRows.write(ids, own.position, own.totalFlux, own.peakFlux, own.pixel, own.shapes, columns, [
          columns[2],
          columns[3],
          code,
        ]);
      }
      sourceId++;
    }
  }
  return { sources: sourceRows.values, gaussians: gaussianRows.values, model: packModel(allParts) };
}
