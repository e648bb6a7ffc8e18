import parseDuration from 'parse-duration';
import * as z from 'zod';
import { ERROR_CLASSES } from '../core/errors.js';
import { oneOrMany, plainName, text } from '../core/schemas.js';
import { memorySize } from '../core/size.js';

/** Timers overflow beyond 2^31 ms. */
const LONGEST_TIMEOUT_S = 24 * 86_400;
const DURATION =
  /^(\d+(\.\d+)?|(\d+(\.\d+)? *(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?) *)+|\d+:\d\d:\d\d)$/i;

const because = z.string().trim().min(1, 'give the reason');

const requirement = z.strictObject(
  {
    program: oneOrMany(z.string().min(1)).optional(),
    variable: oneOrMany(z.string().regex(/^\w+$/, 'give the bare name, such as DATA_DIR')).optional(),
    file: oneOrMany(z.string().min(1)).optional(),
  },
  'write {program: NAME}, {variable: NAME} or {file: PATH}',
);

export interface Requirement {
  kind: keyof z.output<typeof requirement>;
  name: string;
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
    kinds.flatMap((kind) => (entry[kind] ?? []).map((name) => ({ kind, name, here, env }))),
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
  description: z.string(),
  names: oneOrMany(text),
  seed: z.int().min(0),
  threads: z.int().min(1),
  flag: z.boolean(),
  memory: memorySize,
  timeout: text
    .pipe(z.string().regex(DURATION, 'write a duration such as 90s, 10m or 1h30m'))
    .transform((duration) => parseDuration(duration, 's') ?? 0)
    .pipe(z.number().positive('must be longer than zero').max(LONGEST_TIMEOUT_S, 'the limit is 24 days')),
  env: z.record(z.string().regex(/^[^=\0]+$/, 'not a variable name'), text),
  requires: oneOrMany(requirement),
  workdir: z.enum(['fresh', 'shared']),
  gate: z
    .strictObject({ min: z.number().optional(), max: z.number().optional(), because })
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
  as: plainName,
  in: z.record(plainName, z.string()),
  reveal: oneOrMany(plainName),
  of: z.enum(['workflow']),
  against: z.enum(['truth']),
};
