import readWorkbook from 'read-excel-file/node';
import { InputError } from '../../../core/errors.js';
import { type Candidates, MOST_TITLE_LINES } from './table.js';
import { valueRow } from './value-row.js';

/** Proline's other sheets have some of the same columns. */
const LIKELIEST_SHEET = 'Quantified peptide ions';

export async function openWorkbook(path: string): Promise<Candidates> {
  const sheets = await readWorkbook(path).catch((error: Error) => {
    throw new InputError(`${path}: this is no Excel workbook, or a damaged one (${error.message})`, { cause: error });
  });
  const named = sheets.filter(({ sheet }) => sheet === LIKELIEST_SHEET);
  return (named.length > 0 ? named : sheets).flatMap(({ sheet, data }) =>
    data.slice(0, MOST_TITLE_LINES).map((names, headerIndex) => {
      const header = names.map((name) => String(name ?? '').trim());
      return {
        header,
        async each(_, visit) {
          let index = headerIndex;
          const row = valueRow(
            header,
            (column) => data[index][column],
            () => `${path}, sheet "${sheet}", row ${index + 1}`,
          );
          while (++index < data.length) if (data[index].some((value) => value !== null)) visit(row);
          row.finish();
        },
      };
    }),
  ) satisfies Candidates;
}
