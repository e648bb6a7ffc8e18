import * as z from 'zod';
import { ERROR_CLASSES } from '../core/errors.js';
import { DIRECTIONS } from '../core/metric.js';
import { durationSeconds, oneOrMany, plainName, text } from '../core/schemas.js';
import { byteSize } from '../core/size.js';

const MOST_SEEDS = 1000;
const TOLERANCE_FORM = 'write an amount such as 0.02, or a share such as 5%';

const because = z.string().trim().min(1, 'give the reason');

const requirement = z.strictObject(
  {
    program: oneOrMany(z.string().min(1)).optional(),
    variable: oneOrMany(z.string().regex(/^\w+$/, 'give the bare name, such as DATA_DIR')).optional(),
    file: oneOrMany(z.string().min(1)).optional(),
    install: z.string().optional(),
  },
  'write {program: NAME}, {variable: NAME} or {file: PATH}',
);

export interface Requirement {
  kind: 'variable' | 'program' | 'file';
  name: string;
  /** How to get it. */
  install?: string;
  /** The folder that a relative path starts from. */
  here: string;
  /** The variables of the step that declares it. */
  env: Record<string, string>;
}

export function listRequirements(
  declared: z.output<typeof requirement>[] | undefined,
  here: string,
  env: Requirement['env'] = {},
): Requirement[] {
  const kinds = ['variable', 'program', 'file'] as const;
  return (declared ?? []).flatMap((entry) =>
    kinds.flatMap((kind) => (entry[kind] ?? []).map((name) => ({ kind, name, install: entry.install, here, env }))),
  );
}

/** The schema of each setting of an experiment or a step. They are checked one by one, so one mistake hides no other. */
export const settings = {
  id: text.pipe(
    z
      .string()
      .max(200)
      .regex(/^\w([\w.+-]*[\w+-])?$/, 'an id names a folder: use letters, digits, "_", "-" and inner dots')
      .refine(
        (id) =>
          !/^((summary\.(json|md)|junit\.xml|run\.json|report\.html)(\.partial)?|(con|prn|aux|nul|com\d|lpt\d)(\..*)?)$/i.test(
            id,
          ),
        'an id names a folder, and this name is taken by the run folder or by Windows',
      ),
  ),
  description: z.string().optional(),
  names: oneOrMany(text),
  seed: z.int().min(0),
  threads: z.int().min(1),
  flag: z.boolean(),
  memory: byteSize,
  timeout: durationSeconds,
  seeds: z.int().min(1).max(MOST_SEEDS),
  env: z.record(z.string().regex(/^[^=\0]+$/, 'not a variable name'), text),
  requires: oneOrMany(requirement),
  workdir: z.enum(['fresh', 'shared']),
  gate: z
    .strictObject({
      min: z.number().optional(),
      max: z.number().optional(),
      over: z.enum(['worst', 'median']).optional(),
      successes: z.int().min(1).optional(),
      because,
    })
    .refine(({ over, successes }) => !(over && successes), 'give either "over" or "successes"')
    .refine(({ min, max }) => min !== undefined || max !== undefined, 'a gate needs "min" or "max"')
    .refine(({ min = -Infinity, max = Infinity }) => min <= max, '"min" is above "max", so nothing could pass'),
  expect: z
    .strictObject({
      fail: oneOrMany(z.string()).optional(),
      error: z.enum(ERROR_CLASSES).exclude(['interrupted']).optional(),
      stage: z.string().optional(),
      because,
    })
    .refine(({ fail, error }) => !fail?.length !== !error, 'give either "fail" or "error"'),
  trait: z.strictObject({
    better: z.enum(DIRECTIONS).optional(),
    tolerance: z
      .union(
        [z.number().min(0), z.templateLiteral([z.string().regex(/^\d+(\.\d+)? ?$/), '%'], TOLERANCE_FORM)],
        TOLERANCE_FORM,
      )
      .optional(),
    out_of: z.union([z.int().min(1), z.string()]).optional(),
  }),
  as: plainName,
  in: z.record(plainName, z.string()),
  reveal: oneOrMany(plainName),
  of: z.enum(['workflow', 'reference']),
  against: z.enum(['truth', 'reference']),
};
