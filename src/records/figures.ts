// A stage's figures: `figures/figures.json`, with the images beside it.
import { copyFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { chunk, extent } from 'simple-statistics';
import * as z from 'zod';
import { StageError } from '../core/errors.js';
import { type Figure, MARKS, type Series } from '../core/figure.js';
import { validate } from '../core/validate.js';
import { confine, writeAtomically } from '../io/files.js';
import { FORMAT_VERSION } from './results.js';

export const FIGURES_FOLDER = 'figures';
const RECORD_FILE = 'figures.json';
const IMAGE_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.svg': 'image/svg+xml',
};
const MOST_FIGURES = 100;
/** In base64 it must still fit a report. */
const MOST_IMAGE_BYTES = 8 << 20;
/** More would only slow the page. */
const MOST_POINTS = 4000;
const SHOWN_DIGITS = 5;

// JSON has no NaN, and a plug-in's is a gap like null.
const coordinate = z
  .union([z.number(), z.nan(), z.null()])
  .transform((value) => (Number.isFinite(value) ? value : null));
const axis = z
  .strictObject({
    label: z.string(),
    log: z.boolean().optional(),
    range: z.tuple([z.number(), z.number()]).optional(),
  })
  .refine(({ log, range }) => !log || !range || Math.min(...range) > 0, 'the range of a log axis must be above 0');
const series = z
  .strictObject({
    label: z.string().default(''),
    mark: z.enum(MARKS).default('line'),
    x: z.array(z.number()),
    y: z.array(coordinate),
  })
  .refine(({ x, y }) => x.length === y.length, '"x" and "y" must be equally long');
const rule = z
  .strictObject({ label: z.string().optional(), x: z.number().optional(), y: z.number().optional() })
  .refine(({ x, y }) => (x === undefined) !== (y === undefined), 'give a rule an "x" or a "y"');
const figures = z
  .array(
    z
      .strictObject({
        title: z.string(),
        caption: z.string().optional(),
        image: z
          .string()
          .refine((path) => extname(path).toLowerCase() in IMAGE_TYPES, 'an image must be PNG, JPEG or SVG')
          .optional(),
        chart: z
          .strictObject({ x: axis, y: axis, series: z.array(series), rules: z.array(rule).optional() })
          .optional(),
      })
      .refine(({ image, chart }) => image || chart, 'give an "image" or a "chart"'),
  )
  .max(MOST_FIGURES);

/** Drops the digits that no chart could show, which are few where the values differ only far behind the point. */
function shortened<Value extends number | null>(values: Value[]): Value[] {
  const numbers = values.filter((value) => value !== null);
  const [least, most] = numbers.length > 0 ? extent(numbers) : [0, 0];
  const digits = Math.min(17, SHOWN_DIGITS + Math.max(0, Math.ceil(Math.log10(Math.abs(most) / (most - least)) || 0)));
  return values.map((value) => (value && Number(value.toPrecision(digits))) as Value);
}

/** Of each stretch of a line, the lowest and highest points stay, so that no peak is lost. */
function thinned({ label, mark, x, y }: Series): Series {
  const isThinned = x.length > MOST_POINTS;
  const keepsPeaks = isThinned && mark === 'line';
  const stride = Math.ceil(((keepsPeaks ? 2 : 1) * x.length) / MOST_POINTS) || 1;
  const kept = chunk([...x.keys()], stride).flatMap((stretch) => {
    const byHeight = stretch.filter((index) => y[index] !== null).sort((a, b) => Number(y[a]) - Number(y[b]));
    return keepsPeaks && byHeight.length > 1
      ? [byHeight[0], byHeight[byHeight.length - 1]].sort((a, b) => a - b)
      : byHeight.length === 1
        ? byHeight[0]
        : stretch[0];
  });
  return {
    label: isThinned && !keepsPeaks ? `${label} (1 in ${stride} shown)` : label,
    mark,
    x: shortened(kept.map((index) => x[index])),
    y: shortened(kept.map((index) => y[index])),
  };
}

export function writeFigures(stageFolder: string, given: readonly Figure[]): void {
  const { value, flaws } = validate(figures, given);
  if (flaws) throw new StageError('output', `its figures: ${flaws[0].message}`);
  const folder = join(stageFolder, FIGURES_FOLDER);
  mkdirSync(folder, { recursive: true });
  const stored = value.map(({ image, chart, ...text }, index): Figure => {
    const name = image && `${index + 1}${extname(image).toLowerCase()}`;
    if (image && name) {
      const stats = statSync(image, { throwIfNoEntry: false });
      if (!stats?.isFile() || stats.size > MOST_IMAGE_BYTES)
        throw new StageError('output', `its figure ${image} must be a file of at most ${MOST_IMAGE_BYTES >> 20} MiB`);
      copyFileSync(image, join(folder, name));
    }
    return { ...text, image: name, chart: chart && { ...chart, series: chart.series.map(thinned) } };
  });
  writeAtomically(join(folder, RECORD_FILE), JSON.stringify({ formatVersion: FORMAT_VERSION, figures: stored }));
}

/** With each image as a data URL. Nothing is read from outside the run folder, and what is gone or damaged is left out. */
export function readFigures(runFolder: string, stagePath: string): Figure[] {
  const read = (name: string): Buffer => {
    const path = confine(runFolder, join(stagePath, FIGURES_FOLDER, name));
    if (!path || !statSync(path).isFile()) throw new Error('not in the run folder');
    return readFileSync(path);
  };
  const orNone = (work: () => Figure[]): Figure[] => {
    try {
      return work();
    } catch {
      return [];
    }
  };
  return orNone(() => figures.parse(JSON.parse(read(RECORD_FILE).toString()).figures)).flatMap(({ image, ...rest }) =>
    orNone(() => [
      { ...rest, image: image && `data:${IMAGE_TYPES[extname(image)]};base64,${read(image).toString('base64')}` },
    ]),
  );
}
