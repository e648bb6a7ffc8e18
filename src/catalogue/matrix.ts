import { plainName } from '../core/schemas.js';
import { suggest } from '../core/suggest.js';
import { isRecord, type Located } from './located.js';
import { BUILT_IN_NAMES } from './placeholders.js';
import type { Problems } from './problems.js';

/** One value for each axis. */
export type Cell = ReadonlyMap<string, Located>;

const MOST_CELLS = 100_000;

/** How a value appears in the cell's id: itself, a map's `name`, or else its position. */
export function valueLabel(choice: Located): string {
  const named = isRecord(choice.value) ? choice.at('name').value : choice.value;
  return String(named === undefined || Array.isArray(named) || isRecord(named) ? Number(choice.key) + 1 : named);
}

export function cellId(id: string, cell: Cell): string {
  return [id, ...Array.from(cell.values(), (choice) => valueLabel(choice).replace(/[^\w.+-]+/g, '_'))].join('--');
}

export class Matrix {
  readonly #axes = new Map<string, Located[]>();
  readonly #problems: Problems;
  readonly cells: Cell[] = [];

  constructor(experiment: Located, problems: Problems) {
    this.#problems = problems;
    const matrix = experiment.at('matrix');
    for (const axis of problems.entries(matrix)) if (axis.key !== 'exclude') this.#addAxis(axis);
    const size = [...this.#axes.values()].reduce((product, choices) => product * choices.length, 1);
    if (size > MOST_CELLS) {
      problems.add(matrix, `this matrix has ${size} cells; the limit is ${MOST_CELLS}`);
      return;
    }
    let cells: Cell[] = [new Map()];
    for (const [key, choices] of this.#axes) {
      cells = cells.flatMap((cell) => choices.map((choice) => new Map([...cell, [key, choice]])));
    }
    const exclusions = [matrix, experiment].flatMap((owner) => problems.items(owner.at('exclude')));
    const excluders = exclusions.map((condition) => this.matcher(condition));
    this.cells = cells.filter((cell) => !excluders.some((excludes) => excludes(cell)));
    if (size > 0 && this.cells.length === 0) problems.add(exclusions[0], '"exclude" leaves no cell of the matrix');
  }

  /** The test for a condition such as `{finder: built-in, size: [256, 512]}`. */
  matcher(condition: Located): (cell: Cell) => boolean {
    if (!this.#problems.expectMap(condition, 'a condition on the matrix', [...this.#axes.keys()])) return () => false;
    const tests = condition.children().map((term) => {
      const labels = this.#axes.get(term.key)?.map(valueLabel);
      const wanted = [term.value].flat().map((value) => String(isRecord(value) ? value.name : value));
      for (const label of wanted.filter((value) => labels?.includes(value) === false)) {
        this.#problems.add(term, `"${term.key}" never takes the value "${label}"${suggest(label, labels ?? [])}`);
      }
      return { key: term.key, wanted };
    });
    return (cell) =>
      tests.every(({ key, wanted }) => {
        const choice = cell.get(key);
        return choice !== undefined && wanted.includes(valueLabel(choice));
      });
  }

  #addAxis(axis: Located): void {
    this.#problems.parse(axis, plainName, axis.key);
    // An axis named seed or threads sets that setting. The other names cannot be set.
    if (BUILT_IN_NAMES.includes(axis.key) && axis.key !== 'seed' && axis.key !== 'threads') {
      this.#problems.add(axis, `{${axis.key}} is a built-in placeholder; give this axis another name`);
    }
    const choices = Array.isArray(axis.value) ? axis.children() : [];
    if (choices.length === 0) this.#problems.add(axis, `the axis "${axis.key}" must be a list of at least one value`);
    this.#axes.set(axis.key, choices);
  }
}
