// What a row's proteins say of it.
import { readFasta } from './fasta.js';
import { openSimpleTable } from './table.js';

/** From an accession to a name that ends in its species. */
export type Mapping = ReadonlyMap<string, string>;

/** Each species is a bit below these. */
export const MOST_SPECIES = 24;
export const SPECIES_BITS = 2 ** MOST_SPECIES - 1;
export const CONTAMINANT = 1 << 24;
export const DECOY = 1 << 25;
/** An accession that only a mapping can place. */
export const BARE = 1 << 26;

export const DECOY_NAME = /^(rev_|decoy_|reverse_|xxx_)/i;
const UNIPROT_ACCESSION = /^([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d([A-Z][A-Z\d]{2}\d){1,2})$/;

export function isDecoyName(name: string, prefix: string | undefined): boolean {
  return prefix ? name.startsWith(prefix) : DECOY_NAME.test(name);
}

export function isShared(flags: number): boolean {
  const species = flags & SPECIES_BITS;
  return (species & (species - 1)) !== 0;
}

/** Gives the flags of a cell of proteins. A species shows as `_NAME`, and a contaminant as `Cont_`. */
export function proteinFlagger(
  species: readonly string[],
  separator: string | undefined,
  mapping: Mapping | undefined,
): (proteins: string) => number {
  const suffixes = species.map((name) => `_${name}`);
  return (cell) => {
    const names = separator || mapping ? cell.split(separator ?? /\s*[;,]\s*/) : [];
    const proteins = mapping ? names.map((name) => mapping.get(name) ?? name).join(';') : cell;
    let flags = (proteins.includes('Cont_') ? CONTAMINANT : 0) | (DECOY_NAME.test(proteins) ? DECOY : 0);
    for (let index = 0; index < suffixes.length; index++) if (proteins.includes(suffixes[index])) flags |= 1 << index;
    return !mapping && names.some((name) => UNIPROT_ACCESSION.test(name)) ? flags | BARE : flags;
  };
}

/** In the columns of ProteoBench's `mapper.csv`. */
export async function readMapper(path: string): Promise<Mapping> {
  const [table, columns] = await openSimpleTable(path, ['gene_name', 'description'], 'a mapper');
  const mapping = new Map<string, string>();
  await table.each(columns, (row) => mapping.set(row.text(columns[0]), row.text(columns[1])));
  return mapping;
}

/** From headers such as `sp|P02769|ALBU_BOVIN` or `P02769 ALBU_BOVIN`. */
export async function mappingOfFasta(path: string): Promise<Mapping> {
  const targets = (await readFasta(path)).filter(({ id }) => !DECOY_NAME.test(id));
  return new Map(
    targets.map(({ id, description }) =>
      id.includes('|') ? [id.split('|')[1], id] : [id, `${id}|${description.split(/\s/)[0]}`],
    ),
  );
}
