import { InputError } from '../../../core/errors.js';
import { plainNumber } from '../../../io/text-table.js';

type Mark = '.' | ',';

const SPACED_GROUPS = /^[+-]?\d{1,3}([ \u00a0\u202f'\u2019]\d{3})+([.,]\d+)?$/;
/** The ways to write a number under each decimal mark. */
const STYLES: Record<Mark, RegExp> = {
  '.': /^[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?(e[+-]?\d+)?$/i,
  ',': /^[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?(e[+-]?\d+)?$/i,
};
/** Spectronaut's word for a value that failed its threshold, and #N/A in other languages. */
const NO_VALUE = /^(filtered|#nv|#n\/[db])$/i;

function ungrouped(cell: string): string {
  return SPACED_GROUPS.test(cell) ? cell.replace(/[^\d.,+-]/g, '') : cell;
}

/** The decimal marks under which a cell is a number. */
function marksOf(cell: string): Mark[] {
  const text = ungrouped(cell);
  return (['.', ','] as const).filter(
    (mark) => STYLES[mark].test(text) && (text === cell || !text.includes(mark === '.' ? ',' : '.')),
  );
}

/** Reads the numbers of one table. Its cells together tell whether `1,234` and `1.234` are about one or about a thousand. */
export class CellNumbers {
  readonly #mark: Mark | undefined;
  readonly #distrustsPoints: boolean;
  /** A cell that shows each decimal mark. */
  readonly #shown: Partial<Record<Mark, string>> = {};
  /** The first cell that was read on the guess of each mark. */
  readonly #guessed: Partial<Record<Mark, string>> = {};

  /** `sample` is some cells from the start. Semicolons suggest a locale in which points group thousands. */
  constructor(sample: readonly string[] = [], hasSemicolons = false) {
    const marks = new Set(
      sample
        .map(marksOf)
        .filter(({ length }) => length === 1)
        .flat(),
    );
    this.#mark = marks.size === 1 ? [...marks][0] : undefined;
    this.#distrustsPoints = this.#mark === ',' || (hasSemicolons && !this.#mark);
  }

  /** Whether digits with a point can be taken as they are, and only passed to `note`. */
  get trustsPoints(): boolean {
    return !this.#distrustsPoints;
  }

  read(cell: string, place: () => string): number {
    const marks = marksOf(cell);
    if (marks.length === 0) {
      const plain = NO_VALUE.test(cell) ? Number.NaN : plainNumber(cell);
      if (plain !== undefined && Math.abs(plain) !== Infinity) return plain;
      throw new InputError(`${place()}: "${cell.slice(0, 80)}" is not a finite number`);
    }
    const written = /[.,]/.exec(cell)?.[0] as Mark | undefined;
    const isClear = marks.length === 1 || (written === '.' && this.trustsPoints);
    const mark = isClear ? marks[0] : (this.#mark ?? written ?? '.');
    if (written) (isClear ? this.#shown : this.#guessed)[mark] ??= `"${cell}" (${place()})`;
    return Number(
      ungrouped(cell)
        .replaceAll(mark === '.' ? ',' : '.', '')
        .replace(',', '.'),
    );
  }

  note(value: number, place: () => string): number {
    if (!this.#shown['.'] && value % 1) this.#shown['.'] = `"${value}" (${place()})`;
    return value;
  }

  /** Refuses a table that leaves its decimal mark in doubt. */
  finish(): void {
    const { '.': point, ',': comma } = this.#shown;
    if (point && comma)
      throw new InputError(
        `both ${point} and ${comma} occur, so the decimal mark is unclear; save numbers in one style`,
      );
    const doubt = (['.', ','] as const)
      .map((mark) => !this.#shown[mark] && mark !== this.#mark && this.#guessed[mark])
      .find(Boolean);
    if (doubt)
      throw new InputError(`the separator in ${doubt} could mark decimals or thousands; save numbers without groups`);
  }
}
