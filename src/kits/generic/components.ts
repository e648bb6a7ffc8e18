import * as z from 'zod';
import { defineComponent } from '../../core/component.js';
import { oneOrMany, plainName, text } from '../../core/schemas.js';
import { tableContract, tableParameters } from './table/declaration.js';
import { ctestParameters, TEST_METRICS } from './tests/declarations.js';
import { toDownload, urlParameters } from './url-parameters.js';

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
  run: argv.describe('the program and its arguments, as a list'),
  launcher: z.array(text).default([]).describe('a prefix for run and version, such as podman, apptainer or conda'),
  outputs: roles.describe('what it makes, by role: a file, a folder, a glob, or a list of them'),
  truth: roles.describe('the same for truth'),
  metrics: z
    .union([z.string().transform((file): z.output<typeof metricSources> => ({ file })), metricSources])
    .default({})
    .describe('where its metrics are, besides metrics.tsv'),
  figures: oneOrMany(z.string()).default([]).describe('images, or charts as JSON, for the report'),
  version: argv.optional().describe('a command whose output is recorded as its version'),
  source: oneOrMany(z.string()).optional().describe('its source files, whose hash is recorded'),
});

export const command = defineComponent({
  name: 'command',
  summary: 'Run any program',
  kinds: ['dataset', 'database', 'workflow', 'scorer'],
  parameters: commandParameters,
  contract: ({ run, launcher, outputs, truth, version, source }) => ({
    writes: Object.keys(outputs),
    writesTruth: Object.keys(truth),
    metrics: 'open',
    programs: [launcher[0] ?? run[0]],
    uncached:
      version || source
        ? undefined
        : 'it declares neither "source" nor "version", so a change to it would go unnoticed',
  }),
  delegates: true,
  setup: async (parameters, context) => (await import('./command.js')).setup(parameters, context),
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
  contract: ({ inputs, truth }) => ({ writes: Object.keys(inputs), writesTruth: Object.keys(truth), uncached: '' }),
  delegates: true,
  load: () => import('./files.js'),
});

export const url = defineComponent({
  name: 'url',
  summary: 'Download files, check them, and keep them in the cache',
  kinds: ['dataset', 'database', 'workflow'],
  parameters: urlParameters,
  contract: (parameters) => ({
    writes: Object.keys(parameters.inputs),
    writesTruth: Object.keys(parameters.truth),
    downloads: [parameters.inputs, parameters.truth]
      .flatMap((roles) => Object.values(roles).flat())
      .map((file) => toDownload(file, parameters)),
    uncached: '',
  }),
  delegates: true,
  load: () => import('./url.js'),
});

export const table = defineComponent({
  name: 'table',
  summary: 'Compare a table of results with a table of truth, row by row',
  kinds: ['scorer'],
  parameters: tableParameters,
  contract: tableContract,
  sample: { key: 'KEY', values: 'COLUMN' },
  load: () => import('./table/score.js'),
});

export const ctest = defineComponent({
  name: 'ctest',
  summary: 'Run CTest, count its tests, and collect the metrics that they write as TEST.METRIC',
  kinds: ['workflow'],
  parameters: ctestParameters,
  contract: () => ({
    mayWrite: ['junit'],
    metrics: 'open',
    programs: ['ctest'],
    uncached: 'it runs what is in a build folder',
  }),
  sample: { folder: 'build' },
  delegates: true,
  load: () => import('./tests/ctest.js'),
});

export const junit = defineComponent({
  name: 'junit',
  summary: 'Count the tests in JUnit reports, and fail if any failed or none ran',
  kinds: ['scorer'],
  parameters: z.strictObject({}),
  contract: () => ({ reads: ['junit'], metrics: TEST_METRICS }),
  load: () => import('./tests/junit.js'),
});

export type CommandParameters = z.output<typeof commandParameters>;
export type FilesParameters = z.output<typeof filesParameters>;
