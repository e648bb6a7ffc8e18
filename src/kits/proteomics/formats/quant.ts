// Any program's quantities, as an intensity for each feature and run. The rules are ProteoBench's.
import { writeFileSync } from 'node:fs';
import { dsvFormat } from 'd3-dsv';
import { InputError } from '../../../core/errors.js';
import { grown, NameTable } from '../../../numerics/name-table.js';
import { type QuantSettings, type QuantTable, quantCells } from './quant-layout.js';
import { bareRunName, type Runs, runFinder } from './runs.js';
import { BARE, CONTAMINANT, DECOY, isShared, type Mapping, proteinFlagger, SPECIES_BITS } from './species.js';
import { listNames, type Row } from './table.js';

export interface Design extends QuantSettings {
  runs: Runs;
  /** The expected intensity in A over that in B, by species. */
  ratios: Record<string, number>;
}

const MOST_FEATURES = 2 ** 24;

export class Quant {
  readonly runCount: number;
  readonly features = new NameTable();
  /** Feature after feature, with a value for each run. Only positive ones are observations. */
  intensities: Float64Array;
  /** The flags of its proteins, for each feature. */
  flags = new Int32Array(1024);
  decoyRows = 0;

  constructor(runCount: number) {
    this.runCount = runCount;
    this.intensities = new Float64Array(this.flags.length * runCount);
  }

  placeOf(feature: string): number {
    const place = this.features.numberOf(feature);
    if (place === MOST_FEATURES) throw new InputError(`the table has more than ${MOST_FEATURES} features`);
    if (place === this.flags.length) {
      this.flags = grown(this.flags, 2 * place);
      this.intensities = grown(this.intensities, 2 * place * this.runCount);
    }
    return place;
  }

  valuesAt(place: number): Float64Array {
    return this.intensities.subarray(place * this.runCount, (place + 1) * this.runCount);
  }
}

/** Thrown at the first accession that has no species. */
export class MappingNeeded extends Error {}

interface RunCells {
  columns: number[];
  /** Fills in the row's intensities by run, with any of other runs last, and says whether one is positive. */
  read(row: Row, values: Float64Array): boolean;
  /** After the last row. */
  finish(): void;
}

function refuseMissing(path: string, runs: Runs, found: ReadonlyMap<string, number | undefined>): void {
  const places = new Set(found.values());
  const missing = runs.flat().flatMap(({ name }, place) => (places.has(place) ? [] : name));
  if (missing.length > 0)
    throw new InputError(
      `${path}: it lacks the runs ${listNames(missing)}, and has ${listNames([...found.keys()])}; check the module or design`,
    );
}

function columnPerRun({ table, format }: QuantTable, runs: Runs, taken: readonly number[]): RunCells {
  const find = runFinder(runs, format.numbersRuns);
  const named = table.header.flatMap((title, column) => {
    const name = format.runColumn ? format.runColumn.exec(title)?.slice(1).find(Boolean) : title;
    return name && !taken.includes(column) ? { name, column, place: find(name) } : [];
  });
  const exact = new Set(named.map(({ place }) => place));
  for (const each of format.hasLooseRuns ? named : []) {
    const near = find(each.name, true);
    if (!exact.has(near)) each.place ??= near;
  }
  refuseMissing(table.path, runs, new Map(named.map(({ name, place }) => [name, place])));
  const columns = runs.flat().map(({ name }, place) => {
    const [first, second] = named.filter((each) => each.place === place);
    if (second)
      throw new InputError(`${table.path}: both "${first.name}" and "${second.name}" could be the run ${name}`);
    return first.column;
  });
  return {
    columns,
    read(row, values) {
      let isObserved = false;
      for (let run = 0; run < columns.length; run++) {
        values[run] = row.number(columns[run]);
        isObserved ||= values[run] > 0;
      }
      return isObserved;
    },
    finish() {},
  };
}

function rowPerRun({ table }: QuantTable, runs: Runs, long: { run: string; intensity: string }): RunCells {
  const find = runFinder(runs);
  const [run, intensity] = [table.column(long.run), table.column(long.intensity)];
  const found = new Map<string, number>();
  return {
    columns: [run, intensity],
    read(row, values) {
      const name = row.text(run);
      let place = found.get(name);
      if (place === undefined) {
        place = find(name) ?? values.length - 1;
        found.set(name, place);
      }
      for (let index = 0; index < values.length; index++) values[index] = 0;
      values[place] = row.number(intensity);
      return values[place] > 0;
    },
    finish: () => refuseMissing(table.path, runs, found),
  };
}

export async function readQuant(opened: QuantTable, design: Design, mapping?: Mapping): Promise<Quant> {
  const { table, format } = opened;
  const { repeatsRows, long } = format;
  const cells = quantCells(opened, design);
  const runCells = long ? rowPerRun(opened, design.runs, long) : columnPerRun(opened, design.runs, cells.columns);
  const flagsOf = proteinFlagger(Object.keys(design.ratios), format.bareAccessions, mapping);
  const quant = new Quant(design.runs.flat().length);
  const { runCount } = quant;
  const values = new Float64Array(runCount + 1);
  // Tables are mostly sorted by protein or by peptide, so neighbours repeat.
  let [lastProteins, lastFlags] = ['', 0];

  let isNamedInFull = false;

  const visit = (row: Row): void => {
    if (!cells.counts(row)) return;
    const isObserved = runCells.read(row, values);
    const proteins = cells.proteins(row);
    if (proteins !== lastProteins) [lastProteins, lastFlags] = [proteins, flagsOf(proteins)];
    const flags = lastFlags | (cells.isFlaggedDecoy(row) ? DECOY : 0);
    // MaxQuant names all proteins in one way, whatever a few of them look like.
    isNamedInFull ||= format.tool === 'MaxQuant' && proteins.includes('|');
    if (flags & BARE && !isNamedInFull) throw new MappingNeeded();
    if (flags & DECOY) quant.decoyRows++;
    if (!isObserved || (!repeatsRows && (flags & CONTAMINANT || isShared(flags)))) return;
    const place = quant.placeOf(cells.feature(row));
    const { intensities } = quant;
    quant.flags[place] |= flags;
    for (let run = 0, at = place * runCount; run < runCount; run++, at++)
      if (values[run] > 0 && !(repeatsRows && intensities[at])) intensities[at] += values[run];
  };
  await table.each([...cells.columns, ...runCells.columns], visit, { mayLack: long ? [] : runCells.columns });
  runCells.finish();
  // Repeated rows are one row with all their proteins.
  if (repeatsRows) quant.flags = quant.flags.map((flags) => (flags & CONTAMINANT || isShared(flags) ? 0 : flags));
  return quant;
}

/** In the custom format. `change` gives each feature's intensities, or nothing to leave it out. */
export function writeQuant(
  path: string,
  quant: Quant,
  { runs, ratios }: Design,
  change: (values: Float64Array, place: number) => Float64Array | undefined,
): void {
  const rows = [['Modified sequence', 'Charge', 'Proteins', ...runs.flat().map(({ name }) => bareRunName(name))]];
  for (const [place, feature] of quant.features.names().entries()) {
    const species = Object.keys(ratios).find((_, index) => quant.flags[place] & SPECIES_BITS & (1 << index));
    const values = change(quant.valuesAt(place), place);
    if (species && values) rows.push([feature, '1', `ANY_${species}`, ...Array.from(values, String)]);
  }
  writeFileSync(path, `${dsvFormat('\t').formatRows(rows)}\n`);
}
