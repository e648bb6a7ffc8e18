// Which program wrote a quantification table, and where its columns are.
import { InputError } from '../../../core/errors.js';
import { QUANT_FORMATS, type QuantFormat, type Tool } from './quant-formats.js';
import { listNames, openTable, type Row, requireColumns, shareOf, type Table } from './table.js';

export interface QuantSettings {
  /** An ion is a peptidoform at one charge. */
  level: 'ion' | 'peptidoform';
  /** Where a program's usual column of intensities is not the one to score. */
  intensityColumns?: Partial<Record<Tool, string>>;
}

export interface QuantTable {
  table: Table;
  format: QuantFormat;
}

function neededColumns(format: QuantFormat, { level }: QuantSettings): string[] {
  const { sequence, charge, proteins, marks = [], long } = format;
  return [sequence, ...(level === 'ion' ? [charge] : []), proteins, ...marks, ...Object.values(long ?? {})];
}

/** Recognises the format, which may still lack some of its columns. */
export async function recogniseQuant(path: string, settings: QuantSettings): Promise<QuantTable> {
  const formats = QUANT_FORMATS.map((format: QuantFormat & { tool: Tool }): QuantFormat => {
    const intensity = settings.intensityColumns?.[format.tool];
    return intensity && format.long ? { ...format, long: { ...format.long, intensity } } : format;
  });
  const fits = (has: (name: string) => boolean): number[] =>
    formats.map((format) => shareOf(neededColumns(format, settings), has));
  const table = await openTable(path, (has) => Math.max(...fits(has)));
  const has = (name: string): boolean => table.column(name) >= 0;
  // A table with a column of runs is never taken for one with a column for each.
  const isLong = formats.some(({ long, sequence }) => long && has(long.run) && has(sequence));
  const scores = fits(has).map((score, index) => (isLong && !formats[index].long ? 0 : score));
  const best = Math.max(...scores);
  if (best < 0.5) {
    const tools = [...new Set(formats.map(({ tool }) => tool))].join(', ');
    throw new InputError(`${path}: its columns, ${listNames(table.header)}, are those of none of ${tools}`);
  }
  // Some formats differ only in the letter case of what a damaged table has left.
  const exact = fits((name) => table.header.includes(name)).map((share, index) =>
    scores[index] === best ? share : -1,
  );
  return { table, format: formats[best === 1 ? scores.indexOf(best) : exact.indexOf(Math.max(...exact))] };
}

export async function openQuant(path: string, settings: QuantSettings): Promise<QuantTable> {
  const { table, format } = await recogniseQuant(path, settings);
  requireColumns(table, neededColumns(format, settings), `a table in the format of ${format.tool}`);
  return { table, format };
}

const PLAIN = /^[A-Z]*$/;
const NO_RESIDUE = /[^A-Z]+/g;

/** One spelling for each peptidoform. As in ProteoBench, only the last modification at a site counts. */
function respell(sequence: string, { modification, synonyms, ignoresModifications }: QuantFormat): string {
  if (!modification || PLAIN.test(sequence)) return sequence;
  let spelled = '';
  let pending = '';
  // Residues and names alternate.
  const parts = sequence.split(modification);
  for (let index = 0; index < parts.length; index += 2) {
    const residues = parts[index].replace(NO_RESIDUE, '');
    if (residues) [spelled, pending] = [spelled + pending + residues, ''];
    const name = parts[index + 1]?.toLowerCase();
    if (name !== undefined && !ignoresModifications) pending = `[${synonyms?.[name] ?? name}]`;
  }
  return spelled + pending;
}

/** Such as `Oxidation (M7); Acetyl (Any N-term)`, or `Oxidation@M` with the site `7`. */
function listModifications(names: string, sites: string): string {
  const siteList = sites.split(';');
  const listed = names.split(';').map((name, index) => {
    const site = sites ? `@${Number(siteList[index])}` : '';
    return name.replace(/@.*|(Any|Protein) (?=[NC]-term)/, '').trim() + site;
  });
  return names ? `[${listed.sort().join()}]` : '';
}

/** The residues of a feature, or of a peptide as any program writes it. */
export function plainSequence(modified: string): string {
  if (PLAIN.test(modified)) return modified;
  // A terminus may be marked with n or c, and a modified residue with lower case.
  return modified
    .replace(/^.\.(?=.*\..$)|(?<=^.\..*)\..$/g, '')
    .replace(/^n\[.*?\]|c\[[^\]]*\]$|\[.*?\]|\((?:[^()]|\([^()]*\))*\)/g, '')
    .toUpperCase()
    .replace(NO_RESIDUE, '');
}

export interface QuantCells {
  /** Those that the functions below read. */
  columns: number[];
  feature(row: Row): string;
  proteins(row: Row): string;
  counts(row: Row): boolean;
  isFlaggedDecoy(row: Row): boolean;
}

/** With the words for "true" of some spreadsheets' languages. */
const TRUE = /^(\+|1|1\.0|true|wahr|waar|vrai|vero|verdade\w+)$/i;

export function quantCells({ table, format }: QuantTable, { level }: QuantSettings): QuantCells {
  const columns: number[] = [];
  const use = (name: string | undefined): number => columns[columns.push(table.column(name)) - 1];
  const hasBetter = table.column(format.betterProteins) >= 0;
  const [sequence, charge] = [use(format.sequence), use(level === 'ion' ? format.charge : undefined)];
  const [names, sites] = [use(format.modifications?.[0]), use(format.modifications?.[1])];
  const proteins = use(hasBetter ? format.betterProteins : format.proteins);
  const [more, other] = [use(format.moreProteins), use(format.otherProteins)];
  const [unambiguous, decoy] = [use(format.unambiguous), use(format.decoy)];
  return {
    columns,
    feature(row) {
      const text = row.text(sequence);
      const state = charge < 0 ? 0 : row.number(charge);
      if (!text || !Number.isInteger(state))
        throw new InputError(`${row.place()}: this row has an intensity, but no ${text ? 'whole charge' : 'sequence'}`);
      const listed = names < 0 ? '' : listModifications(row.text(names), row.text(sites));
      return `${respell(text, format)}${listed}/${state}`;
    },
    proteins: (row) => (row.text(proteins) || row.text(other)) + (more < 0 ? '' : `;${row.text(more)}`),
    counts: (row) => unambiguous < 0 || row.number(unambiguous) === 1,
    isFlaggedDecoy: (row) => decoy >= 0 && TRUE.test(row.text(decoy)),
  };
}
