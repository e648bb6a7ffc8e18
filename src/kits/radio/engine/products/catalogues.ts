import { TableWriter, type TypedColumn } from '../../formats/fits-table.js';
import { csvTable, type TableSink, voTable } from '../../formats/text-tables.js';
import type { Export, FindRole } from '../../products.js';
import type { Field } from '../field.js';
import type { Rows } from '../measure/rows.js';
import { GAUSSIAN_COLUMNS, SOURCE_COLUMNS, spectralColumns } from './columns.js';

import { regionFile } from './regions.js';
import { skyModel } from './sky-model.js';

/** Takes the rows of both tables, batch by batch. */
export interface CatalogueSink {
  append(sources: Float64Array, gaussians: Float64Array): void;
  finish(): void;
}

function shiftIds(rows: Float64Array, columns: readonly TypedColumn[], name: string, offset: number): void {
  for (let index = columns.findIndex((column) => column.name === name); index < rows.length; index += columns.length)
    rows[index] += offset;
}

function pair(sourceTable: TableSink, gaussianTable: TableSink): CatalogueSink {
  return {
    append(sources, gaussians) {
      sourceTable.append(sources);
      gaussianTable.append(gaussians);
    },
    finish() {
      sourceTable.finish();
      gaussianTable.finish();
    },
  };
}

/** The source and Gaussian tables in every format that was asked for. No row is kept. */
export class Catalogues {
  readonly sources: TableWriter;
  readonly gaussians: TableWriter;
  readonly #sourceColumns: TypedColumn[];
  readonly #sinks: CatalogueSink[];

  constructor(
    pathOf: (role: FindRole) => string,
    exports: readonly Export[],
    { tableCards, channels, survey: { wcs }, plane }: Field,
  ) {
    const columns = [...SOURCE_COLUMNS, ...spectralColumns(channels.length)];
    this.#sourceColumns = columns;
    this.sources = new TableWriter(pathOf('sources'), columns, { EXTNAME: 'SOURCES', ...tableCards });
    this.gaussians = new TableWriter(pathOf('gaussians'), GAUSSIAN_COLUMNS, { EXTNAME: 'GAUSSIANS', ...tableCards });
    const formats: Partial<Record<Export, () => CatalogueSink>> = {
      csv: () => pair(csvTable(pathOf('sources-csv'), columns), csvTable(pathOf('gaussians-csv'), GAUSSIAN_COLUMNS)),
      votable: () =>
        pair(
          voTable(pathOf('sources-votable'), columns, wcs),
          voTable(pathOf('gaussians-votable'), GAUSSIAN_COLUMNS, wcs),
        ),
      ds9: () => regionFile(pathOf('regions'), wcs),
      'sky-model': () => skyModel(pathOf('sky-model'), columns, plane.frequencyHz),
    };
    this.#sinks = [
      pair(this.sources, this.gaussians),
      ...[...new Set(exports)].flatMap((format) => formats[format]?.() ?? []),
    ];
  }

  append({ sources, gaussians }: Rows): void {
    shiftIds(sources, this.#sourceColumns, 'Source_id', this.sources.rowCount);
    shiftIds(gaussians, GAUSSIAN_COLUMNS, 'Source_id', this.sources.rowCount);
    shiftIds(gaussians, GAUSSIAN_COLUMNS, 'Gaus_id', this.gaussians.rowCount);
    for (const sink of this.#sinks) sink.append(sources, gaussians);
  }

  finish(): void {
    for (const sink of this.#sinks) sink.finish();
  }
}
