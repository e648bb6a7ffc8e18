import * as z from 'zod';
import { defineComponent } from '../../core/component.js';
import { oneOrMany, plainName, text } from '../../core/schemas.js';

const argv = z.array(text, 'write a list of arguments such as [python, find.py]; no shell reads it').min(1);
const roles = z.record(plainName, oneOrMany(z.string().min(1))).default({});

const regularExpression = z.string().superRefine((source, context) => {
  try {
    // With an empty alternative it matches anything, which shows how many groups it has.
    if (new RegExp(`${source}|`).exec('')?.length !== 2) context.addIssue('put one group, (...), around the number');
  } catch (error) {
    context.addIssue((error as Error).message);
  }
});

const pattern = z.union([
  regularExpression.transform((source) => ({ pattern: source, take: 'only' as const })),
  z.strictObject({ pattern: regularExpression, take: z.enum(['only', 'first', 'last']).default('only') }),
]);

const metricSources = z.strictObject({
  file: z.string().optional(),
  patterns: z.record(z.string(), pattern).optional(),
});

const commandParameters = z.strictObject({
  run: argv.describe('the program and its arguments'),
  launcher: z.array(text).default([]).describe('a prefix such as [conda, run, -n, science]'),
  outputs: roles.describe('the files it makes, by role'),
  truth: roles.describe('the truth it makes, by role'),
  metrics: z
    .union([z.string().transform((file): z.output<typeof metricSources> => ({ file })), metricSources])
    .default({})
    .describe('where its metrics are, besides metrics.tsv'),
  version: argv.optional().describe('a command that prints its version'),
  source: oneOrMany(z.string()).optional().describe('its source files, whose hash is recorded'),
});

export const command = defineComponent({
  name: 'command',
  summary: 'Run any program',
  kinds: ['dataset', 'database', 'workflow', 'scorer'],
  parameters: commandParameters,
  contract: ({ outputs, truth }) => ({
    writes: Object.keys(outputs),
    writesTruth: Object.keys(truth),
    metrics: 'open',
  }),
  delegates: true,
  load: () => import('./command.js'),
});

const filesParameters = z.strictObject({
  inputs: roles.describe('files by role'),
  truth: roles.describe('truth by role'),
});

export const files = defineComponent({
  name: 'files',
  summary: 'Use local files as they are',
  kinds: ['dataset', 'database', 'workflow'],
  parameters: filesParameters,
  contract: ({ inputs, truth }) => ({ writes: Object.keys(inputs), writesTruth: Object.keys(truth) }),
  delegates: true,
  load: () => import('./files.js'),
});

export type CommandParameters = z.output<typeof commandParameters>;
export type FilesParameters = z.output<typeof filesParameters>;
