import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Paths, singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { locateStack, readItems, requirePart } from '../formats/items.js';
import { MrcFile } from '../formats/mrc.js';
import { stemOf } from '../formats/names.js';
import { writeParticles } from '../formats/relion.js';
import type { CommonParameters, RelionParameters } from './declarations.js';
import { type Flags, linkIn, requireOutput, runRelion, threadsOf } from './relion.js';

/** Writes in.star. Returns the flags that follow from it. */
async function linkParticles(
  paths: Paths,
  { pixel_a }: CommonParameters,
  context: Context,
  needsPoses = false,
): Promise<Flags> {
  const items = requirePart(await readItems(paths), 'image', 'images');
  if (items.length === 0) throw new InputError('there are no particles');
  if (needsPoses) requirePart(items, 'rotation', 'angles; in a simulation, add "reveal: [poses]"');
  const links = new Map<string, string>();
  for (const { source, image } of items)
    if (!links.has(image.stack))
      links.set(
        image.stack,
        linkIn(
          locateStack(source, image.stack),
          `in/${links.size}/${stemOf(image.stack).replace(/[^\w-]/g, '_')}.mrcs`,
          context,
        ),
      );
  const first = new MrcFile(join(context.folder, [...links.values()][0]));
  const linked = items.map((item) => ({
    ...item,
    class2d: undefined,
    image: { ...item.image, stack: links.get(item.image.stack) ?? '' },
  }));
  writeParticles(
    join(context.folder, 'in.star'),
    () => linked,
    first.pixelA(pixel_a ?? items[0].pixelA),
    first.size[0],
  );
  return { i: 'in.star', ctf: items.every(({ defocus }) => defocus) };
}

export async function reconstruct(
  program: string,
  parameters: RelionParameters<'reconstruct'>,
  context: Context,
): Promise<Products> {
  const { poses, particles } = context.inputs;
  const flags = await linkParticles(poses ?? particles, parameters, context, true);
  await runRelion(program, { ...flags, o: 'map.mrc', sym: parameters.symmetry }, parameters, context);
  return { outputs: { map: requireOutput('map.mrc', context) } };
}

/** Runs relion_refine, and gives the start of the last iteration's file names. */
async function iterate(
  program: string,
  own: Flags,
  parameters: CommonParameters & { diameter: number; iterations: number },
  context: Context,
): Promise<string> {
  mkdirSync(join(context.folder, 'out'));
  const flags = {
    ...(await linkParticles(context.inputs.particles, parameters, context)),
    ...{ o: 'out/run', particle_diameter: parameters.diameter, flatten_solvent: true, zero_mask: true },
    ...{
      oversampling: 1,
      offset_range: 4,
      offset_step: 2,
      pool: 30,
      preread_images: true,
      random_seed: context.seed,
      j: threadsOf(context),
    },
  };
  await runRelion(program, { ...flags, ...own }, parameters, context);
  return `out/run_it${String(parameters.iterations).padStart(3, '0')}`;
}

export async function class2d(
  program: string,
  parameters: RelionParameters<'class2d'>,
  context: Context,
): Promise<Products> {
  const flags = {
    K: parameters.classes,
    iter: parameters.iterations,
    tau2_fudge: 2,
    psi_step: 12,
    norm: true,
    scale: true,
    pad: 2,
  };
  return {
    outputs: { classes: requireOutput(`${await iterate(program, flags, parameters, context)}_data.star`, context) },
  };
}

export async function refine(
  program: string,
  parameters: RelionParameters<'refine'>,
  context: Context,
): Promise<Products> {
  const [{ diameter, symmetry, iterations }, { inputs }] = [parameters, context];
  const [opening, closing] = [Math.ceil(iterations / 6), Math.floor(iterations / 6)];
  const start: Flags = inputs.map
    ? {
        ref: linkIn(singlePath(inputs, 'map'), 'in/reference.mrc', context),
        ini_high: diameter / 5,
        firstiter_cc: true,
        ctf_corrected_ref: true,
        iter: iterations,
        tau2_fudge: 4,
        norm: true,
        scale: true,
      }
    : {
        ...{
          sgd: true,
          denovo_3dref: true,
          sgd_ini_iter: opening,
          sgd_inbetween_iter: iterations - opening - closing,
          sgd_fin_iter: closing,
        },
        ...{
          sgd_write_iter: 1,
          sgd_ini_resol: diameter / 5,
          sgd_fin_resol: diameter / 12,
          sgd_ini_subset: 100,
          sgd_fin_subset: 500,
        },
      };
  const last = await iterate(
    program,
    { ...start, K: 1, sym: symmetry, healpix_order: inputs.map ? 2 : 1, pad: 2 },
    parameters,
    context,
  );
  return {
    outputs: {
      map: requireOutput(`${last}_class001.mrc`, context),
      poses: requireOutput(`${last}_data.star`, context),
    },
  };
}
