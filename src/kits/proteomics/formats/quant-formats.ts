// The quantification tables of each program. The first whose columns are all there is taken.

export interface QuantFormat {
  tool: string;
  /** With its modifications, unless `modifications` lists them. */
  sequence: string;
  charge: string;
  proteins: string;
  /** Further columns that it always has, and that tell it from other formats. */
  marks?: readonly string[];
  /** For a row per run. */
  long?: { run: string; intensity: string };
  /** For a column per run: its name is the first group that matches. Default: the whole name. */
  runColumn?: RegExp;
  /** Whether users name the runs, so that a few words more or fewer still match. */
  hasLooseRuns?: boolean;
  /** Whether it calls the runs A_1, A_2 and so on. */
  numbersRuns?: boolean;
  /** Columns that add proteins to `proteins`, that replace it, and that stand in where it is empty. */
  moreProteins?: string;
  betterProteins?: string;
  otherProteins?: string;
  /** Where it gives accessions without species: what separates them. */
  bareAccessions?: string;
  /** Finds each modification in `sequence`, with its name as the first group. Default: the text is taken as it is. */
  modification?: RegExp;
  /** Second names of one modification, in lower case. */
  synonyms?: Record<string, string>;
  ignoresModifications?: boolean;
  /** Columns with lists, separated by semicolons, of the modifications and of their sites. */
  modifications?: readonly [names: string, sites?: string];
  /** Only rows with 1 in this column count. */
  unambiguous?: string;
  /** Whether a feature's rows repeat one measurement, for different proteins, and so are not summed. */
  repeatsRows?: boolean;
  decoy?: string;
}

const SQUARE = /\[(.*?)\]/g;
const ROUND = /\(((?:[^()]|\([^()]*\))*)\)/g;

export const QUANT_FORMATS = [
  {
    tool: 'MaxQuant',
    sequence: 'Modified sequence',
    charge: 'Charge',
    proteins: 'Proteins',
    long: { run: 'Raw file', intensity: 'Intensity' },
    otherProteins: 'Leading proteins',
    bareAccessions: ';',
    modification: ROUND,
    synonyms: { ox: 'oxidation (m)', ac: 'acetyl (protein n-term)' },
    decoy: 'Reverse',
  },
  {
    tool: 'FragPipe',
    sequence: 'Modified Sequence',
    charge: 'Charge',
    proteins: 'Protein',
    marks: ['Peptide Sequence', 'Mapped Proteins'],
    runColumn: /^(.*) Intensity$/i,
    moreProteins: 'Mapped Proteins',
    modification: SQUARE,
    synonyms: { '57.0216': '57.0215' },
  },
  {
    tool: 'DIA-NN',
    sequence: 'Modified.Sequence',
    charge: 'Precursor.Charge',
    proteins: 'Protein.Ids',
    long: { run: 'Run', intensity: 'Precursor.Normalised' },
    // FragPipe adds it.
    betterProteins: 'All Mapped Proteins',
    bareAccessions: ';',
    modification: ROUND,
    decoy: 'Decoy',
  },
  {
    tool: 'AlphaPept',
    sequence: 'sequence',
    charge: 'charge',
    proteins: 'protein',
    long: { run: 'shortname', intensity: 'ms1_int_sum_apex_dn' },
    modification: /([a-z]+)/g,
    decoy: 'decoy',
  },
  {
    tool: 'AlphaDIA',
    sequence: 'sequence',
    charge: 'charge',
    proteins: 'genes',
    marks: ['mods', 'mod_sites'],
    bareAccessions: ';',
    modifications: ['mods', 'mod_sites'],
    decoy: 'decoy',
  },
  {
    tool: 'AlphaDIA',
    sequence: 'precursor.sequence',
    charge: 'precursor.charge',
    proteins: 'pg.genes',
    marks: ['precursor.mods', 'precursor.mod_sites'],
    long: { run: 'raw.name', intensity: 'precursor.intensity' },
    bareAccessions: ';',
    modifications: ['precursor.mods', 'precursor.mod_sites'],
    repeatsRows: true,
    decoy: 'precursor.decoy',
  },
  {
    tool: 'Spectronaut',
    sequence: 'FG.LabeledSequence',
    charge: 'FG.Charge',
    proteins: 'PG.ProteinGroups',
    long: { run: 'R.FileName', intensity: 'EG.TotalQuantity (Settings)' },
    bareAccessions: ';',
    modification: SQUARE,
    decoy: 'EG.IsDecoy',
  },
  {
    tool: 'PEAKS',
    sequence: 'Peptide',
    charge: 'z',
    proteins: 'Accession',
    runColumn: /^(.*) Normalized Area$|^Area (.*)$/i,
    hasLooseRuns: true,
    modification: ROUND,
  },
  {
    tool: 'i2MassChroQ',
    sequence: 'ProForma',
    charge: 'charge',
    proteins: 'proteins',
    long: { run: 'rawfile', intensity: 'area' },
    modification: SQUARE,
    synonyms: { 'mod:00719': 'mod:00425' },
  },
  {
    tool: 'quantms',
    sequence: 'PeptideSequence',
    charge: 'PrecursorCharge',
    proteins: 'ProteinName',
    long: { run: 'Reference', intensity: 'Intensity' },
    modification: ROUND,
    ignoresModifications: true,
  },
  {
    tool: 'WOMBAT',
    sequence: 'modified_peptide',
    charge: 'charge',
    proteins: 'protein_group',
    runColumn: /^abundance_(.*)$/i,
    numbersRuns: true,
    bareAccessions: ',',
    modification: SQUARE,
  },
  {
    tool: 'MSAID',
    sequence: 'MODIFIED_SEQUENCE',
    charge: 'PRECURSOR_CHARGE',
    proteins: 'FASTA_HEADERS',
    long: { run: 'RAW_FILE_NAME', intensity: 'QUANTIFICATION' },
    modification: SQUARE,
    decoy: 'DECOY',
  },
  {
    tool: 'MetaMorpheus',
    sequence: 'Full Sequence',
    charge: 'Precursor Charge',
    proteins: 'Protein Group',
    marks: ['Full Sequences Mapped'],
    long: { run: 'File Name', intensity: 'Peak intensity' },
    bareAccessions: ';',
    modification: SQUARE,
    unambiguous: 'Full Sequences Mapped',
    decoy: 'Decoy Peptide',
  },
  {
    tool: 'Proline or MSAngel',
    sequence: 'sequence',
    charge: 'master_quant_peptide_ion_charge',
    proteins: 'samesets_accessions',
    marks: ['modifications', 'subsets_accessions'],
    runColumn: /^abundance_(.*)$/i,
    hasLooseRuns: true,
    moreProteins: 'subsets_accessions',
    modifications: ['modifications'],
    repeatsRows: true,
  },
  { tool: 'custom', sequence: 'Modified sequence', charge: 'Charge', proteins: 'Proteins' },
  { tool: 'Sage', sequence: 'peptide', charge: 'charge', proteins: 'proteins', modification: SQUARE },
] as const satisfies readonly QuantFormat[];

export type Tool = (typeof QUANT_FORMATS)[number]['tool'];
