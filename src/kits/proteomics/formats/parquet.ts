import { asyncBufferFromFile, parquetMetadataAsync, parquetRead, parquetSchema } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { InputError } from '../../../core/errors.js';
import type { Candidates, Table } from './table.js';
import { valueRow } from './value-row.js';

export async function openParquet(path: string): Promise<Candidates> {
  const refuse = (error: Error): never => {
    throw new InputError(`${path}: this Parquet file is damaged or cut short (${error.message})`, { cause: error });
  };
  const file = await asyncBufferFromFile(path);
  const metadata = await parquetMetadataAsync(file).catch(refuse);
  const header = parquetSchema(metadata).children.map(({ element }) => element.name);

  const readColumn = async (name: string, rowStart: number, rowEnd: number): Promise<unknown[]> => {
    const values = new Array<unknown>(rowEnd - rowStart);
    await parquetRead({
      ...{ file, metadata, compressors, rowStart, rowEnd, columns: [name] },
      onChunk({ columnData, rowStart: chunkStart }) {
        for (let index = 0; index < columnData.length; index++)
          values[chunkStart - rowStart + index] = columnData[index];
      },
    }).catch(refuse);
    return values;
  };
  const each: Table['each'] = async (columns, visit) => {
    const values: unknown[][] = [];
    let [start, index] = [0, 0];
    const row = valueRow(
      header,
      (column) => values[column][index],
      () => `${path}, row ${start + index + 1}`,
    );
    for (const group of metadata.row_groups) {
      const count = Number(group.num_rows);
      for (const column of new Set(columns))
        if (column >= 0) values[column] = await readColumn(header[column], start, start + count);
      for (index = 0; index < count; index++) visit(row);
      start += count;
    }
    row.finish();
  };
  return [{ header, each }];
}
