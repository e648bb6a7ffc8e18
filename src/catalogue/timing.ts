// The `bench:` and `profile:` keys of an experiment.
import * as z from 'zod';
import { text } from '../core/schemas.js';
import { DEFAULT_LIMIT, METHODS, MOST_PAIRS } from '../records/comparison.js';
import { fileAndLine, planGates } from './gates.js';
import type { Located } from './located.js';
import type { Scope } from './placeholders.js';
import { AGAINST_REFERENCE, type BenchPlan, type Trial } from './plan.js';

export const benchSchema = z.strictObject({
  against: text,
  limit: z.number().positive().default(DEFAULT_LIMIT),
  span: z.string().optional(),
  build: z.array(text, 'write a list of arguments such as [make, -j]').min(1).optional(),
  pairs: z.int().min(1).max(MOST_PAIRS).optional(),
  method: z.enum(METHODS).default('wilcoxon'),
  because: z.string().optional(),
});

const sizeSchema = z.number().positive();

export function planBench(experiment: Located, hasWorkflow: boolean, scope: Scope): BenchPlan | undefined {
  const [where, reference] = [experiment.at('bench'), experiment.at('reference')];
  const bench = scope.parse(where, benchSchema);
  if (where.value !== undefined && !bench) return undefined;
  const againstReference = bench?.against === AGAINST_REFERENCE;
  if (!bench) return undefined;
  if (againstReference && reference.value === undefined)
    scope.problems.add(where, 'there is no "reference" to compare against');
  if (againstReference && bench.build) scope.problems.add(where.at('build'), '"build" only applies to a git ref');
  if (!hasWorkflow) scope.problems.add(where, 'there is no "workflow" to time');
  return {
    ...bench,
    because: bench.because ?? `its time over that of ${bench.against}`,
    declaredAt: fileAndLine(where),
  };
}

export function cellSize(experiment: Located, scope: Scope): number | undefined {
  return scope.parse(experiment.at('profile', 'size'), sizeSchema);
}

/** The trial that fits a matrix's costs against size and threads, once all its cells have run. */
export function planFit(id: string, experiment: Located, cells: readonly Trial[], scope: Scope): Trial {
  const { problems } = scope;
  const where = experiment.at('profile');
  if (where.value !== undefined) problems.expectMap(where, '"profile"', ['size', 'unit', 'gates', 'expect']);
  const sweep = cells.map(({ id: cell, size, threads = 1 }) => ({ id: cell, size, threads }));
  const settings = new Set(sweep.map(({ size, threads }) => `${size} ${threads}`));
  const runs = new Set(cells.map(({ size, threads, matrix }) => `${size} ${threads} ${matrix.seed} ${matrix.repeat}`));
  if (settings.size < 2) problems.add(where, 'a profile needs a matrix over "size" or "threads"');
  else if (runs.size < cells.length)
    problems.add(where, 'cells with the same size and threads may differ only in a "seed" or "repeat" axis');
  const [{ experiment: name, seed }] = cells;
  return {
    id,
    experiment: name,
    declaredAt: fileAndLine(where),
    labels: cells[0].labels.filter((label) => cells.every(({ labels }) => labels.includes(label))),
    matrix: {},
    when: {},
    seed,
    exclusive: false,
    env: {},
    requirements: [],
    needs: cells.map((cell) => cell.id),
    stages: [],
    controls: [],
    sweep,
    unit: scope.parse(where.at('unit'), text),
    ...planGates([where], { stages: [], requirements: [], certain: false }, scope),
  };
}
