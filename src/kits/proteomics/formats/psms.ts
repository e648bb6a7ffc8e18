// Peptide-spectrum matches, as any of several programs write them.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dsvFormat } from 'd3-dsv';
import { listPaths, type Paths } from '../../../core/artifact.js';
import { InputError } from '../../../core/errors.js';
import { listFiles } from '../../../io/chunks.js';
import { plainSequence } from './quant-layout.js';
import { runKey } from './runs.js';
import { isDecoyName } from './species.js';
import { listNames, openTable, requireColumns, shareOf, type Table } from './table.js';

export interface Psm {
  run: string;
  /** The spectrum's id, or empty, and the scan number in that, or NaN. */
  spectrum: string;
  scan: number;
  /** The residues alone, with L for I, since no search tells them apart. */
  peptide: string;
  isDecoy: boolean;
  /** Higher is better. */
  score: number;
  /** NaN where the engine gives none. */
  psmQ: number;
  peptideQ: number;
}

interface PsmFormat {
  tool: string;
  /** Those that must be there. */
  needs: readonly (keyof PsmFormat['columns'])[];
  columns: Partial<
    Record<
      'peptide' | 'proteins' | 'run' | 'scan' | 'rank' | 'label' | 'decoy' | 'score' | 'cost' | 'psmQ' | 'peptideQ',
      string
    >
  >;
  /** Whether further proteins fill further cells. */
  spills?: boolean;
}

/** A cost is a score that is better when lower. Without a column of runs, the file is named after its run. */
const FORMATS: readonly PsmFormat[] = [
  {
    tool: 'Sage',
    needs: ['peptide', 'proteins', 'run', 'scan', 'label', 'score', 'psmQ', 'peptideQ'],
    columns: {
      ...{ peptide: 'peptide', proteins: 'proteins', run: 'filename', scan: 'scannr', rank: 'rank', label: 'label' },
      ...{ score: 'sage_discriminant_score', psmQ: 'spectrum_q', peptideQ: 'peptide_q' },
    },
  },
  {
    tool: 'Comet',
    needs: ['peptide', 'proteins', 'scan', 'rank', 'cost'],
    columns: { peptide: 'plain_peptide', proteins: 'protein', scan: 'scan', rank: 'num', cost: 'e-value' },
  },
  {
    tool: "Comet's Percolator input",
    needs: ['peptide', 'proteins', 'scan', 'label', 'cost'],
    columns: { peptide: 'Peptide', proteins: 'Proteins', scan: 'ScanNr', label: 'Label', cost: 'lnExpect' },
    spills: true,
  },
  {
    tool: "Sage's Percolator input",
    needs: ['peptide', 'proteins', 'run', 'scan', 'label', 'score'],
    columns: {
      ...{ peptide: 'Peptide', proteins: 'Proteins', run: 'FileName', scan: 'ScanNr', label: 'Label' },
      score: 'ln(hyperscore)',
    },
    spills: true,
  },
  {
    tool: 'DIA-NN',
    needs: ['peptide', 'proteins', 'run', 'psmQ'],
    columns: {
      ...{ peptide: 'Stripped.Sequence', proteins: 'Protein.Ids', run: 'Run' },
      ...{ psmQ: 'Q.Value', peptideQ: 'Global.Q.Value', decoy: 'Decoy' },
    },
  },
  {
    tool: 'Percolator',
    needs: ['peptide', 'proteins', 'score', 'psmQ'],
    columns: { peptide: 'peptide', proteins: 'proteinIds', score: 'score', psmQ: 'q-value' },
    spills: true,
  },
  {
    tool: 'custom',
    needs: ['peptide', 'psmQ'],
    columns: {
      ...{ peptide: 'Peptide', proteins: 'Proteins', run: 'Run', scan: 'Scan', score: 'Score' },
      ...{ psmQ: 'Q-Value', peptideQ: 'Peptide Q-Value' },
    },
  },
  {
    tool: 'custom, with decoys',
    needs: ['peptide', 'proteins', 'score'],
    columns: { peptide: 'Peptide', proteins: 'Proteins', run: 'Run', scan: 'Scan', score: 'Score' },
  },
];

const MOST_PSMS = 5_000_000;

function neededColumns({ needs, columns }: PsmFormat): string[] {
  return needs.flatMap((key) => columns[key] ?? []);
}

export async function openPsms(path: string): Promise<{ table: Table; format: PsmFormat }> {
  const fits = (has: (name: string) => boolean): number[] =>
    FORMATS.map((format) => shareOf(neededColumns(format), has));
  const table = await openTable(path, (has) => Math.max(...fits(has)));
  const scores = fits((name) => table.column(name) >= 0);
  const best = Math.max(...scores);
  if (best < 0.5)
    throw new InputError(
      `${path}: its columns, ${listNames(table.header)}, are not those of Sage, Comet or DIA-NN; any other table needs "Peptide" and "Q-Value"`,
    );
  const format = FORMATS[scores.indexOf(best)];
  // Its "score" rates a peak, and it has no decoys.
  if (table.column('spectral_angle') >= 0 && format.tool !== 'Sage')
    throw new InputError(`${path}: this holds Sage's quantities; its matches are in results.sage.tsv`);
  requireColumns(table, neededColumns(format), `a table in the format of ${format.tool}`);
  return { table, format };
}

export function peptideKey(peptide: string): string {
  return plainSequence(peptide).replaceAll('I', 'L');
}

/** From a number, an id such as `controllerType=0 controllerNumber=1 scan=12`, or a title such as `run.12.12.3`. */
function scanNumber(id: string): number {
  return Number((/\bscan=(\d+)/.exec(id) ?? /^(\d+)(?:\.0)?$/.exec(id) ?? /\.(\d+)\.\d+\.\d*(?:\s|$)/.exec(id))?.[1]);
}

/** The folders of Sage and of our workflows hold other tables too. */
function listTables(paths: Paths): string[] {
  return listPaths(paths).flatMap((path) =>
    listFiles(
      ['results.sage.tsv', 'psms'].map((name) => join(path, name)).find(existsSync) ?? path,
      /\.(txt|[ct]sv|pin|parquet)$/i,
      'tables',
    ),
  );
}

/** The first-ranked matches. `decoyPrefix` counts where a table has no column for decoys. */
export async function readPsms(paths: Paths, decoyPrefix?: string): Promise<Psm[]> {
  const psms: Psm[] = [];
  for (const path of listTables(paths)) {
    const { table, format } = await openPsms(path);
    const at = (key: keyof PsmFormat['columns']): number => table.column(format.columns[key]);
    const [peptide, proteins, run, scan] = [at('peptide'), at('proteins'), at('run'), at('scan')];
    const [rank, label, score, cost] = [at('rank'), at('label'), at('score'), at('cost')];
    const [psmQ, peptideQ, decoy] = [at('psmQ'), at('peptideQ'), at('decoy')];
    const columns = [peptide, proteins, run, scan, rank, label, score, cost, psmQ, peptideQ, decoy];
    const runKeys = new Map<string, string>();
    await table.each(
      columns,
      (row) => {
        if (row.number(rank) > 1) return;
        const names = format.spills ? row.rest(proteins).join(';') : row.text(proteins);
        const runName = row.text(run) || path;
        if (!runKeys.has(runName)) runKeys.set(runName, runKey(runName));
        const psm: Psm = {
          run: runKeys.get(runName) ?? '',
          spectrum: row.text(scan).replace(/^nan$/i, ''),
          scan: scanNumber(row.text(scan)),
          peptide: peptideKey(row.text(peptide)),
          isDecoy:
            label >= 0
              ? row.number(label) < 0
              : row.number(decoy) > 0 ||
                (names !== '' && names.split(/\s*[;,]\s*/).every((name) => isDecoyName(name, decoyPrefix))),
          score: score >= 0 ? row.number(score) : -row.number(cost >= 0 ? cost : psmQ),
          psmQ: row.number(psmQ),
          peptideQ: row.number(peptideQ),
        };
        const isQ = (value: number, column: number): boolean => column < 0 || (value >= 0 && value <= 1);
        if (!psm.peptide || Number.isNaN(psm.score) || !isQ(psm.psmQ, psmQ) || !isQ(psm.peptideQ, peptideQ))
          throw new InputError(`${row.place()}: a match needs a peptide, a score, and q-values from 0 to 1`);
        if (psms.push(psm) > MOST_PSMS)
          throw new InputError(`${path}: the limit is ${MOST_PSMS} matches; score fewer runs at once`);
      },
      format,
    );
  }
  return psms;
}

/** Targets that have their q-values, in the custom format. */
export function writePsms(path: string, psms: readonly Psm[]): void {
  const rows = psms.map((psm) => [psm.peptide, psm.run, psm.spectrum, psm.score, psm.psmQ, psm.peptideQ].map(String));
  const header = ['Peptide', 'Run', 'Scan', 'Score', 'Q-Value', 'Peptide Q-Value'];
  writeFileSync(path, `${dsvFormat('\t').formatRows([header, ...rows])}\n`);
}
