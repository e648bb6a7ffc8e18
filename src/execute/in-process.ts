import { existsSync } from 'node:fs';
import { availableParallelism, devNull } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { mapPaths, type Paths } from '../core/artifact.js';
import type { Component, Products } from '../core/component.js';
import { InputError } from '../core/errors.js';
import type { Metrics } from '../core/metric.js';
import { parseSize } from '../core/size.js';
import { SPANS_VARIABLE } from '../core/span.js';
import { parseParameters } from '../core/validate.js';
import { stageFolder, withTemporaryFolder } from '../io/folders.js';
import { logTail } from '../io/log.js';
import { createContext, type Workplace } from './context.js';
import type { ExecutorLimits, TaskSource } from './inline.js';
import { localExecutor } from './local.js';
import { perform } from './perform.js';
import { SpanWriter } from './spans.js';

/** Runs a component here, with an executor that lasts as long as it does. */
export async function runInProcess(
  sources: readonly TaskSource[],
  component: Component,
  parameters: unknown,
  workplace: Workplace,
  {
    threads,
    memoryBytes,
    control,
    signal = new AbortController().signal,
  }: ExecutorLimits & { threads: number; control?: string },
): Promise<Products> {
  const parsed = parseParameters(component.parameters, parameters);
  const spans = new SpanWriter(process.env[SPANS_VARIABLE]);
  const executor = spans.traced(localExecutor(sources, threads, { signal, memoryBytes }), threads);
  try {
    const implementation = await component.load();
    spans.startUp();
    const context = createContext(workplace, {
      env: { ...process.env, TRUTHGATE_THREADS: String(threads) },
      signal,
      executor,
      span: spans.span,
    });
    return await perform(component, implementation, parsed, context, control);
  } finally {
    await executor.close();
  }
}

export interface CallOptions {
  /** The folder for the products. It must be new or empty, and fills only on success. */
  out?: string;
  /** Default: all cores. The products do not depend on it. */
  threads?: number;
  /** No more threads work at once than fit this, such as `512MiB`. Default: no limit. */
  memory?: string;
  /** Default: 1. */
  seed?: number;
  signal?: AbortSignal;
}

export interface Call extends CallOptions, Partial<Pick<Workplace, 'inputs' | 'truth' | 'reference'>> {
  parameters: unknown;
}

export interface CallResult {
  metrics: Metrics;
  /** By role. Truth is listed as `truth.ROLE`. */
  outputs: Record<string, Paths>;
  warnings?: string[];
}

/** A component called directly, from the command line or the library. */
export async function callComponent(
  sources: readonly TaskSource[],
  component: Component,
  call: Call,
): Promise<CallResult> {
  const {
    parameters,
    out,
    inputs = {},
    truth = {},
    reference,
    seed = 1,
    threads = availableParallelism(),
    signal,
  } = call;
  if (!Number.isInteger(threads) || threads < 1)
    throw new InputError(`threads must be a whole number from 1, not ${threads}`);
  const memoryBytes = parseSize('memory', call.memory);
  const contract = component.contract(parseParameters(component.parameters, parameters));
  if (!out && (contract.writes || contract.writesTruth))
    throw new InputError(`${component.name} needs "out", a folder for its products`);

  const run = async (folder: string): Promise<CallResult> => {
    const log = contract.programs ? join(folder, 'log.txt') : devNull;
    const workplace = { inputs, truth, reference, folder, log, origins: {}, seed };
    const products = await runInProcess(sources, component, parameters, workplace, {
      threads,
      memoryBytes,
      signal,
    }).catch((error) => {
      // The log goes with the folder, and only it can explain these.
      if (contract.programs && existsSync(log) && ['exit', 'crash', 'output'].includes(error.errorClass))
        error.message += `\n${logTail(log)}`;
      throw error;
    });
    const moved = (path: string): string => join(resolve(out ?? folder), relative(folder, path));
    const truthEntries = Object.entries(products.truth ?? {}).map(([role, paths]): [string, Paths] => [
      `truth.${role}`,
      paths,
    ]);
    const entries = [...Object.entries(products.outputs ?? {}), ...truthEntries];
    return {
      metrics: products.metrics ?? {},
      ...(products.warnings && { warnings: products.warnings }),
      outputs: Object.fromEntries(entries.map(([role, paths]) => [role, mapPaths(paths, moved)])),
    };
  };
  if (out) return stageFolder(resolve(out), run);
  return contract.mayWrite ? { ...(await withTemporaryFolder(run)), outputs: {} } : run(process.cwd());
}
