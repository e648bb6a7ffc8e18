import { singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { peptideKey } from '../formats/psms.js';
import { listNames, openSimpleTable } from '../formats/table.js';
import type { ExpectedParameters } from './declarations.js';
import { acceptedPeptides, acceptedPsms, loadSearch } from './q-values.js';
import { spoilPsms } from './spoil.js';

/** Each as it was written, by its key. */
async function expectedPeptides({ peptides }: ExpectedParameters, { truth }: Context): Promise<Map<string, string>> {
  const listed = [...peptides];
  if (truth.peptides) {
    const [table, columns] = await openSimpleTable(singlePath(truth, 'peptides'), ['peptide'], 'a list of peptides');
    await table.each(columns, (row) => listed.push(row.text(columns[0])));
  }
  if (listed.length === 0)
    throw new InputError('no peptide is expected; list some in "peptides", or in the truth of that name');
  const unreadable = listed.find((peptide) => !peptideKey(peptide));
  if (unreadable !== undefined) throw new InputError(`"${unreadable}" is not a peptide`);
  return new Map(listed.map((peptide) => [peptideKey(peptide), peptide]));
}

export async function run(parameters: ExpectedParameters, context: Context): Promise<Products> {
  const expected = await expectedPeptides(parameters, context);
  const search = await loadSearch(parameters, context);
  const accepted = { psm: acceptedPsms(search, parameters.q), peptide: acceptedPeptides(search, parameters.q) };
  const found = new Set(accepted[parameters.level].map(({ peptide }) => peptide));
  const missing = [...expected].flatMap(([key, written]) => (found.has(key) ? [] : written));
  return {
    metrics: {
      accepted_psms: accepted.psm.length,
      accepted_peptides: accepted.peptide.length,
      expected_peptides: expected.size,
      recovered_peptides: expected.size - missing.length,
      recovered_share: 1 - missing.length / expected.size,
    },
    warnings: missing.length > 0 ? [`not recovered: ${listNames(missing)}`] : undefined,
  };
}

export async function spoil(control: string, parameters: ExpectedParameters, context: Context): Promise<string> {
  const expected = await expectedPeptides(parameters, context);
  return spoilPsms(control, (await loadSearch(parameters, context)).targets, context, (key) => expected.has(key));
}
