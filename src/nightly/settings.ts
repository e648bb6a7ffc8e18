// The schema of each part of `nightly.yaml`.
import * as z from 'zod';
import { settings } from '../catalogue/settings.js';
import { durationSeconds, oneOrMany, plainName, text } from '../core/schemas.js';
import { byteSize } from '../core/size.js';
import { BUILD_TIER, MACHINE_TIER } from '../records/night.js';

export const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

const argv = z.array(text, 'write a list of arguments such as [make, -j]; no shell reads it').min(1);

/** One command, or a list of them. */
export const commands = z.preprocess(
  (value) => (Array.isArray(value) && Array.isArray(value[0]) ? value : [value]),
  z.array(argv),
);

const weekday = z.string().transform((day, context) => {
  const index = day.length < 3 ? -1 : WEEKDAYS.findIndex((name) => name.startsWith(day.toLowerCase()));
  if (index < 0) context.addIssue(`"${day}" is no day of the week`);
  return index;
});

/** `true` takes all. */
const labels = z.union([z.literal(true).transform((): string[] => []), oneOrMany(text)]);

export const TIER_KINDS = ['ctest', 'repeat', 'label', 'run'] as const;

const ONLY_WITH: Record<string, (typeof TIER_KINDS)[number][]> = {
  dir: ['label'],
  folder: ['ctest', 'repeat'],
  junit: ['run'],
  reverse: ['repeat'],
  scratch: ['repeat'],
  metrics: ['ctest', 'repeat', 'run'],
};

export const tier = z
  .strictObject({
    name: plainName.refine((name) => ![MACHINE_TIER, BUILD_TIER].includes(name.toLowerCase()), 'this name is taken'),
    ctest: labels.optional(),
    repeat: labels.optional(),
    label: labels.optional(),
    run: commands.optional(),
    dir: z.string().optional(),
    folder: z.string().optional(),
    junit: oneOrMany(z.string()).optional(),
    reverse: z.boolean().optional(),
    scratch: z.boolean().optional(),
    metrics: z.string().optional(),
    gate: z.boolean().optional(),
    report_only: z.boolean().default(false),
    jobs: z.int().min(1).default(1),
    timeout: durationSeconds.optional(),
    entries: z.int().min(1).optional(),
    if: argv.optional(),
    days: oneOrMany(weekday).optional(),
    env: settings.env.default({}),
    keep: oneOrMany(z.string()).default([]),
  })
  .superRefine((given, context) => {
    const kinds = TIER_KINDS.filter((kind) => given[kind]);
    if (kinds.length !== 1) return context.addIssue(`give exactly one of ${TIER_KINDS.join(', ')}`);
    for (const [key, allowed] of Object.entries(ONLY_WITH))
      if (key in given && !allowed.includes(kinds[0]))
        context.addIssue({ code: 'custom', path: [key], message: `it only applies with ${allowed.join(' or ')}` });
    if (given.gate && given.report_only) context.addIssue('a tier cannot be both a gate and report-only');
  });

export type Tier = z.output<typeof tier>;

export const CHANNEL_KINDS = ['mail', 'slack', 'mattermost', 'webhook', 'file'] as const;

const mail = z.strictObject({
  host: z.string(),
  port: text.optional(),
  user: z.string().optional(),
  password: z
    .string()
    .regex(/^\$\{\w+\}$/, 'a password must come from a variable, as in "${SMTP_PASSWORD}"')
    .optional(),
  from: z.string(),
  to: oneOrMany(z.string()),
});

export const channel = z
  .strictObject({
    mail: mail.optional(),
    slack: z.string().optional(),
    mattermost: z.string().optional(),
    webhook: z.string().optional(),
    file: z.string().optional(),
    when: z.enum(['always', 'failure', 'change']).default('always'),
  })
  .refine(
    (given) => CHANNEL_KINDS.filter((kind) => given[kind]).length === 1,
    `give exactly one of ${CHANNEL_KINDS.join(', ')}`,
  );

export type Channel = z.output<typeof channel>;

export const requires = z.strictObject({
  disk: byteSize.optional(),
  programs: oneOrMany(z.string()).default([]),
  variables: oneOrMany(z.string()).default([]),
  files: oneOrMany(z.string()).default([]),
});

export const retention = z
  .strictObject({ nights: z.int().min(1).optional(), days: z.int().min(1).optional() })
  .refine(({ nights, days }) => nights || days, 'give "nights" or "days"');
