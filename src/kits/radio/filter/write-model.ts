import { appendFileSync } from 'node:fs';
import { toSkyModelPosition } from '../formats/angles.js';
import type { ModelColumn, SkyModel } from '../formats/sky-model.js';
import { startText } from '../formats/text-tables.js';
import type { Position } from '../formats/vertices.js';
import type { Patch } from './selection.js';

const CHUNK_BYTES = 1 << 20;
const [COMMA, LINE_END] = [', ', '\n'].map((text) => Buffer.from(text));
const LEADING = ['Name', 'Type', 'Patch', 'Ra', 'Dec', 'I'];
const [NAME, , PATCH, RA, DEC] = LEADING.keys();
/** What an empty cell means where the format states nothing, if that is not 0. */
const USUAL_FALLBACKS: Record<string, string> = {
  spectralindex: '[]',
  logarithmicsi: 'true',
  orientationisabsolute: 'false',
};
/** LSMTool finds the columns by these spellings. */
const SPELLINGS = [
  ...LEADING,
  'Q',
  'U',
  'V',
  'SpectralIndex',
  'LogarithmicSI',
  'ReferenceFrequency',
  'MajorAxis',
  'MinorAxis',
  'Orientation',
];

/** Those of all the models, with the defaults of the first that has each. */
function joinColumns(models: readonly SkyModel[]): ModelColumn[] {
  const own = models.flatMap(({ columns }) => columns);
  const keys = new Set([...LEADING.map((name) => name.toLowerCase()), ...own.map(({ key }) => key)]);
  return Array.from(keys, (key) => {
    const column = own.find((each) => each.key === key);
    const name = SPELLINGS.find((each) => each.toLowerCase() === key) ?? column?.name ?? key;
    return { name, key, fallback: LEADING.includes(name) ? undefined : column?.fallback };
  });
}

/** Gathers bytes, and appends them to a file a chunk at a time. */
class Appender {
  readonly #path: string;
  readonly #chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  #filled = 0;

  constructor(path: string) {
    this.#path = path;
  }

  /** Most pieces are a few bytes long, for which a loop is faster than `copy`. */
  add(source: Buffer, start = 0, end = source.length): void {
    if (this.#filled + end - start > CHUNK_BYTES) this.flush(source.subarray(start, end));
    else {
      const chunk = this.#chunk;
      let filled = this.#filled;
      for (let at = start; at < end; at++) chunk[filled++] = source[at];
      this.#filled = filled;
    }
  }

  flush(more: Buffer = Buffer.alloc(0)): void {
    for (const bytes of [this.#chunk.subarray(0, this.#filled), more]) appendFileSync(this.#path, bytes);
    this.#filled = 0;
  }
}

function rowWriter(
  file: Appender,
  model: SkyModel,
  columns: readonly ModelColumn[],
): (row: number, patch: Buffer) => void {
  const places = columns.map(({ key }) => model.columns.findIndex((column) => column.key === key));
  // An empty cell must go on meaning what it did under the model's own format.
  const blanks = columns.map(({ key, fallback }, place) => {
    const own = model.columns[places[place]]?.fallback;
    return Buffer.from(own === fallback ? '' : (own ?? USUAL_FALLBACKS[key] ?? '0'));
  });
  const replacements: (Buffer | undefined)[] = columns.map(() => undefined);
  return (row, patch) => {
    // LSMTool and DP3 read every other spelling differently from each other.
    const position = model.oddlySpelt.has(row) ? toSkyModelPosition(model.raDeg[row], model.decDeg[row]) : undefined;
    replacements[NAME] = model.isRenamed ? Buffer.from(model.nameOf(row)) : undefined;
    replacements[PATCH] = patch;
    replacements[RA] = position && Buffer.from(position[0]);
    replacements[DEC] = position && Buffer.from(position[1]);
    const cells = model.cellsOf(row);
    for (let column = 0; column < places.length; column++) {
      const place = places[column];
      const other = replacements[column] ?? (cells.isEmpty(place) ? blanks[column] : undefined);
      if (other) file.add(other);
      else file.add(cells.bytes, cells.starts[place], cells.ends[place]);
      file.add(column + 1 < places.length ? COMMA : LINE_END);
    }
  };
}

export function writeModel(
  path: string,
  models: readonly SkyModel[],
  patches: readonly Patch[],
  middles: ReadonlyMap<string, Position>,
): void {
  const columns = joinColumns(models);
  const format = columns.map(({ name, fallback }) => (fallback === undefined ? name : `${name}='${fallback}'`));
  const patchRows = patches.map(
    ({ name }) => ` , , ${name}, ${toSkyModelPosition(...(middles.get(name) ?? [0, 0])).join(', ')}`,
  );
  startText(path, [`FORMAT = ${format.join(', ')}`, '', ...patchRows]);
  const file = new Appender(path);
  const writers = models.map((model) => rowWriter(file, model, columns));
  for (const { name, rows } of patches) {
    const patch = Buffer.from(name);
    for (const [place, write] of writers.entries()) for (const row of rows[place]) write(row, patch);
  }
  file.flush();
}

/** Rapthor's later steps cannot do without a source, so they get one that is too faint to matter. */
export function writeDummyModel(path: string, centre: Position): void {
  const position = toSkyModelPosition(...centre).join(', ');
  startText(path, [
    `FORMAT = ${LEADING.join(', ')}, SpectralIndex, LogarithmicSI, ReferenceFrequency='1e8', MajorAxis, MinorAxis, Orientation`,
    ` , , p1, ${position}`,
    `s0c0, POINT, p1, ${position}, 1e-8, [0.0, 0.0], false, 1e8, , , `,
  ]);
}
