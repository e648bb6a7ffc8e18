import { join } from 'node:path';
import type { Cards } from '../formats/fits-header.js';
import { TableWriter, type TypedColumn } from '../formats/fits-table.js';
import { GAUSSIAN_COLUMNS, SOURCE_COLUMNS } from './columns.js';
import type { Measurements } from './measure.js';

function shiftIds(rows: Float64Array, columns: readonly TypedColumn[], name: string, offset: number): void {
  for (let index = columns.findIndex((column) => column.name === name); index < rows.length; index += columns.length)
    rows[index] += offset;
}

/** The source and Gaussian tables, written batch by batch. */
export class Catalogues {
  readonly paths: { sources: string; gaussians: string };
  readonly sources: TableWriter;
  readonly gaussians: TableWriter;

  constructor(folder: string, cards: Cards) {
    this.paths = { sources: join(folder, 'sources.fits'), gaussians: join(folder, 'gaussians.fits') };
    this.sources = new TableWriter(this.paths.sources, SOURCE_COLUMNS, { EXTNAME: 'SOURCES', ...cards });
    this.gaussians = new TableWriter(this.paths.gaussians, GAUSSIAN_COLUMNS, { EXTNAME: 'GAUSSIANS', ...cards });
  }

  append({ sources, gaussians }: Measurements): void {
    shiftIds(sources, SOURCE_COLUMNS, 'Source_id', this.sources.rowCount);
    shiftIds(gaussians, GAUSSIAN_COLUMNS, 'Source_id', this.sources.rowCount);
    shiftIds(gaussians, GAUSSIAN_COLUMNS, 'Gaus_id', this.gaussians.rowCount);
    this.sources.append(sources);
    this.gaussians.append(gaussians);
  }

  finish(): void {
    this.sources.finish();
    this.gaussians.finish();
  }
}
