import { join } from 'node:path';
import type { Paths } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { listFiles } from '../../../io/chunks.js';
import { readItems, requirePart } from '../formats/items.js';
import { MrcFile } from '../formats/mrc.js';
import { nameFinder, stemOf } from '../formats/names.js';
import type { Item } from '../formats/records.js';
import { writeMicrographs } from '../formats/relion.js';
import { writeStar } from '../formats/star.js';
import type { RelionParameters } from './declarations.js';
import { linkIn, requireOutput, runRelion, threadsOf } from './relion.js';

interface Linked {
  /** By the name of each image. */
  items: Map<string, Item>;
  pixelA: number;
}

/** RELION takes only .mrcs for a stack, and mangles points and spaces in names. */
function linkImages(paths: Paths, extension: string, givenPixelA: number | undefined, context: Context): Linked {
  const files = listFiles(paths, /\.mrcs?$/i, 'MRC files');
  const items = files.map((source): [string, Item] => {
    const name = stemOf(source).replace(/[^\p{L}\d-]/gu, '_');
    return [name, { source, micrograph: linkIn(source, `in/${name}${extension}`, context) }];
  });
  return { items: new Map(items), pixelA: new MrcFile(files[0]).pixelA(givenPixelA) };
}

function outputsOf({ items }: Linked, pathOf: (name: string) => string, context: Context): Paths {
  return Object.fromEntries(Array.from(items.keys(), (name) => [name, requireOutput(pathOf(name), context)]));
}

export async function motion(
  program: string,
  parameters: RelionParameters<'motion'>,
  context: Context,
): Promise<Products> {
  const linked = linkImages(context.inputs.movies, '.mrcs', parameters.pixel_a, context);
  const optics = { kv: parameters.kv, csMm: 2.7, amplitudeContrast: 0.1 };
  writeMicrographs(
    join(context.folder, 'movies.star'),
    Array.from(linked.items.values(), (item) => ({ ...item, optics })),
    linked.pixelA,
    'movies',
  );
  const flags = {
    i: 'movies.star',
    o: 'out/',
    use_own: true,
    j: threadsOf(context),
    patch_x: 1,
    patch_y: 1,
    bfactor: 150,
    bin_factor: 1,
  };
  await runRelion(program, flags, parameters, context);
  const [micrographs, shifts] = ['mrc', 'star'].map((extension) =>
    outputsOf(linked, (name) => `out/in/${name}.${extension}`, context),
  );
  return { outputs: { micrographs, motion: shifts } };
}

export async function pick(program: string, parameters: RelionParameters<'pick'>, context: Context): Promise<Products> {
  const [{ diameter }, linked] = [
    parameters,
    linkImages(context.inputs.micrographs, '.mrc', parameters.pixel_a, context),
  ];
  writeMicrographs(join(context.folder, 'micrographs.star'), [...linked.items.values()], linked.pixelA, 'micrographs');
  const sizes = { LoG_diam_min: 0.6 * diameter, LoG_diam_max: diameter, lowpass: diameter / 9 };
  await runRelion(
    program,
    {
      i: 'micrographs.star',
      odir: 'out/',
      pickname: 'autopick',
      LoG: true,
      ...sizes,
      shrink: 0,
      LoG_adjust_threshold: parameters.threshold,
    },
    parameters,
    context,
  );
  return { outputs: { picks: outputsOf(linked, (name) => `out/in/${name}_autopick.star`, context) } };
}

export async function extract(
  program: string,
  parameters: RelionParameters<'extract'>,
  context: Context,
): Promise<Products> {
  const [{ box }, { inputs, folder }] = [parameters, context];
  const { items, pixelA } = linkImages(inputs.micrographs, '.mrc', parameters.pixel_a, context);
  const find = nameFinder([...items.keys()]);
  const byName = (list: readonly Item[]): Map<string, Item[]> =>
    groupBy(list, ({ micrograph, source }) => find(micrograph ?? source));
  const picks = byName(requirePart(await readItems(inputs.picks), 'at', 'coordinates'));
  const fits = byName(
    requirePart(
      requirePart(await readItems(inputs.ctf), 'defocus', 'defocus'),
      'optics',
      'voltage, Cs and amplitude contrast',
    ),
  );
  const micrographs = Array.from(picks, ([name, points]): Item => {
    const [fit] = fits.get(name) ?? [];
    if (!fit) throw new InputError(`${name} has picks, but no CTF`);
    // RELION would cut the fractions off.
    const rows = points.map(({ at = [0, 0] }) => ({
      rlnCoordinateX: Math.round(at[0]),
      rlnCoordinateY: Math.round(at[1]),
    }));
    writeStar(join(folder, `in/${name}_picks.star`), { '': rows });
    return { ...fit, micrograph: items.get(name)?.micrograph };
  });
  writeMicrographs(join(folder, 'micrographs.star'), micrographs, pixelA, 'micrographs');
  const files = {
    i: 'micrographs.star',
    coord_dir: './',
    coord_suffix: '_picks.star',
    part_star: 'out/particles.star',
    part_dir: 'out/',
  };
  const flags = {
    ...files,
    extract: true,
    extract_size: box,
    norm: true,
    bg_radius: Math.round(0.4 * box),
    invert_contrast: true,
  };
  await runRelion(program, flags, parameters, context);
  return { outputs: { particles: requireOutput('out/particles.star', context) } };
}
