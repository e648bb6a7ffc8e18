// What a simulation knows: the peptide behind each MS2 spectrum, and the ratio of each peptide.
import { writeFileSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { peptideKey } from './psms.js';
import { runKey } from './runs.js';
import { openSimpleTable } from './table.js';

export interface TrueSpectrum {
  run: string;
  scan: number;
  peptide: string;
  /** Empty for a peptide that is in no database. */
  protein: string;
}

export interface TruePeptide {
  peptide: string;
  species: string;
  /** A over B. */
  ratio: number;
}

const SPECTRUM_COLUMNS = ['run', 'scan', 'peptide', 'protein'] as const;
const PEPTIDE_COLUMNS = ['peptide', 'species', 'ratio'] as const;

export function writeRecords<Key extends string>(
  path: string,
  columns: readonly Key[],
  records: readonly Record<Key, unknown>[],
): void {
  const rows = [columns, ...records.map((record) => columns.map((column) => record[column]))];
  writeFileSync(path, rows.map((row) => `${row.join('\t')}\n`).join(''));
}

export function writeTrueSpectra(path: string, spectra: readonly TrueSpectrum[]): void {
  writeRecords(path, SPECTRUM_COLUMNS, spectra);
}

export function writeTruePeptides(path: string, peptides: readonly TruePeptide[]): void {
  writeRecords(path, PEPTIDE_COLUMNS, peptides);
}

/** With runs and peptides as keys. */
export async function readTrueSpectra(path: string): Promise<TrueSpectrum[]> {
  const [table, columns] = await openSimpleTable(path, SPECTRUM_COLUMNS, 'the truth of spectra');
  const [run, scan, peptide, protein] = columns;
  const spectra: TrueSpectrum[] = [];
  await table.each(columns, (row) =>
    spectra.push({
      run: runKey(row.text(run)),
      scan: row.number(scan),
      peptide: peptideKey(row.text(peptide)),
      protein: row.text(protein),
    }),
  );
  return spectra;
}

export async function readTruePeptides(path: string): Promise<TruePeptide[]> {
  const [table, columns] = await openSimpleTable(path, PEPTIDE_COLUMNS, 'the truth of quantities');
  const [peptide, species, ratio] = columns;
  const peptides: TruePeptide[] = [];
  await table.each(columns, (row) => {
    if (!(row.number(ratio) > 0)) throw new InputError(`${row.place()}: a ratio must be above 0`);
    peptides.push({ peptide: peptideKey(row.text(peptide)), species: row.text(species), ratio: row.number(ratio) });
  });
  return peptides;
}
