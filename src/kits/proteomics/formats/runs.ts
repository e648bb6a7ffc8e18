// The runs of an experiment, and the conditions that they belong to.
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { listNames, openTable, requireColumns, shareOf } from './table.js';

export interface Run {
  name: string;
  /** What some programs call it. */
  aliases?: readonly string[];
}

/** Those of condition A, and those of B. */
export type Runs = readonly [readonly Run[], readonly Run[]];

const ENDINGS = /(\.(mzml|mzxml|mgf|raw|d|wiff2?|gz|txt|pin)|_uncalibrated|_diatracer)+$/i;

/** A run's name without its folder and extensions. */
export function bareRunName(name: string): string {
  return name.replace(/^.*[\\/]/, '').replace(ENDINGS, '');
}

/** The same for every way in which programs write one run's name. */
export function runKey(name: string): string {
  return bareRunName(name).toLowerCase();
}

const PLAIN = ['run', 'condition'];
const SDRF_FILE = 'comment[data file]';

/** Each run's condition, from an SDRF file or a table of `run` and `condition`. */
async function readConditions(path: string): Promise<[run: string, condition: string][]> {
  const table = await openTable(path, (has) => (has(SDRF_FILE) ? 1 : shareOf(PLAIN, has)));
  const isSdrf = table.column(SDRF_FILE) >= 0;
  const factors = table.header.flatMap((name, column) => (/^factor value\s*\[/i.test(name) ? column : []));
  if (isSdrf && factors.length === 0)
    throw new InputError(`${path}: no "factor value[...]" column tells the conditions`);
  const [run, ...parts] = isSdrf ? [table.column(SDRF_FILE), ...factors] : requireColumns(table, PLAIN, 'a design');
  const fraction = table.column('comment[fraction identifier]');
  const fractions = new Set<string>();
  const pairs: [string, string][] = [];
  await table.each([run, fraction, ...parts], (row) => {
    if (![run, ...parts].every(row.text)) throw new InputError(`${row.place()}: a run or its condition is blank`);
    fractions.add(row.text(fraction));
    pairs.push([row.text(run), parts.map(row.text).join('|')]);
  });
  if (fractions.size > 1)
    throw new InputError(`${path}: its samples are fractionated, but the scores take each run for a whole sample`);
  return pairs;
}

/** Without `conditions`, the file must call its two A and B, since nothing else tells which way the ratios go. */
export async function readRuns(path: string, conditions: readonly string[] = ['A', 'B']): Promise<Runs> {
  const pairs = await readConditions(path);
  const byCondition = groupBy(pairs, ([, condition]) => condition.toLowerCase());
  const [a, b] = conditions.map((condition) => {
    const found = byCondition.get(condition.toLowerCase());
    if (found) return found.map(([name]) => ({ name }));
    const known = [...byCondition.values()].map(([[, name]]) => name);
    throw new InputError(
      `${path}: no run has the condition "${condition}"; with "conditions", name A and B from ${listNames(known)}`,
    );
  });
  return [a, b];
}

/** Finds a name among the runs, which are counted through A and then B. If `isNumbered`, B_1 is the first of B. */
export function runFinder(runs: Runs, isNumbered = false): (name: string, isLoose?: boolean) => number | undefined {
  const all = runs.flat();
  const places = new Map<string, number>();
  for (const [side, first] of isNumbered ? [0, runs[0].length].entries() : [])
    for (const index of runs[side].keys()) places.set(`${'ab'[side]}_${index + 1}`, first + index);
  for (const [place, { aliases = [] }] of all.entries()) for (const alias of aliases) places.set(runKey(alias), place);
  const doubled = [...groupBy(all, ({ name }) => runKey(name)).values()].find(({ length }) => length > 1);
  if (doubled) throw new InputError(`the design has the run "${doubled[0].name}" twice; it must be label-free`);
  for (const [place, { name }] of all.entries()) places.set(runKey(name), place);

  const wordsOf = (name: string): string[] => runKey(name).match(/[a-z\d]+/g) ?? [];
  const holds = (whole: string[], part: string[]): boolean => part.every((word) => whole.includes(word));
  return (name, isLoose) => {
    const exact = places.get(runKey(name));
    if (exact !== undefined || !isLoose) return exact;
    const words = wordsOf(name);
    const near = all.flatMap((run, place) =>
      holds(words, wordsOf(run.name)) || holds(wordsOf(run.name), words) ? place : [],
    );
    return near.length === 1 ? near[0] : undefined;
  };
}
