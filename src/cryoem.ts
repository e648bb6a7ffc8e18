import type * as z from 'zod';
import type { Paths } from './core/artifact.js';
import type { Component } from './core/component.js';
import { type CallOptions, type CallResult, callComponent } from './execute/in-process.js';
import * as components from './kits/cryoem/components.js';

/**
 * A component as a function. `files` has a path, or paths by name, for each role that it reads, and those of the truth
 * start with `true_`. `options` has its parameters, and `out` for a folder for its products.
 */
export type Call<Schema extends z.ZodObject, Needed extends string, Optional extends string> = (
  files: Record<Needed, Paths> & Partial<Record<Optional, Paths>>,
  options: z.input<Schema> & CallOptions,
) => Promise<CallResult>;

function taking<Needed extends string = never, Optional extends string = never>() {
  return <Schema extends z.ZodObject>(component: Component<Schema>): Call<Schema, Needed, Optional> =>
    (files, options) => {
      const { out, threads, memory, seed, signal, ...parameters }: CallOptions = options ?? {};
      const given = Object.entries<Paths | undefined>(files).flatMap(([role, paths]) => (paths ? { role, paths } : []));
      const [truth, inputs] = [true, false].map((isTruth) =>
        Object.fromEntries(
          given
            .filter(({ role }) => role.startsWith('true_') === isTruth)
            .map(({ role, paths }) => [role.replace(/^true_/, ''), paths]),
        ),
      );
      return callComponent([], component, { parameters, inputs, truth, out, threads, memory, seed, signal });
    };
}

type Shape = 'true_model' | 'true_map' | 'true_motion';

/** @example const { outputs } = await makeModel({}, { out: 'model', symmetry: 'C3' }); */
export const makeModel = taking()(components.model);
export const modelToMap = taking<'true_model'>()(components.map);
export const project = taking<'true_map', 'poses'>()(components.project);
export const simulateParticles = taking<'true_map'>()(components.particles);
export const simulateTrajectory = taking<'true_map'>()(components.trajectory);
export const simulateMovies = taking<'true_map'>()(components.movies);

/** @example const { metrics } = await dock({ true_model: '6vxx.cif', map: 'found.mrc' }, { diameter: 180 }); */
export const dock = taking<'true_model' | 'map'>()(components.dock);
export const fsc = taking<'true_map' | 'map'>()(components.fsc);
export const scoreCtf = taking<'ctf' | 'true_ctf'>()(components.scoreCtf);
export const scoreMotion = taking<'motion' | 'true_motion'>()(components.scoreMotion);
export const scoreMicrographs = taking<'micrographs' | 'true_micrographs'>()(components.scoreMicrographs);
export const scorePicks = taking<'picks' | 'true_picks', 'true_motion'>()(components.scorePicks);
export const scorePoses = taking<'poses' | 'true_poses', 'docking' | Shape>()(components.scorePoses);
export const scoreClasses = taking<'classes' | 'true_poses', Shape>()(components.scoreClasses);
export const scoreAtoms = taking<'atoms' | 'true_model', 'docking'>()(components.scoreAtoms);
export const scoreStack = taking<'particles' | 'true_map' | 'true_poses'>()(components.scoreStack);
export const describeFile = taking<'file'>()(components.describe);

export const relionMotion = taking<'movies'>()(components.relionMotion);
export const relionPick = taking<'micrographs'>()(components.relionPick);
export const relionExtract = taking<'micrographs' | 'picks' | 'ctf'>()(components.relionExtract);
export const relionReconstruct = taking<'particles', 'poses'>()(components.relionReconstruct);
export const relionClass2d = taking<'particles'>()(components.relionClass2d);
export const relionRefine = taking<'particles', 'map'>()(components.relionRefine);
