import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context, Products } from '../core/component.js';
import { type Failure, fromFailure, StageError, toFailure } from '../core/errors.js';
import { type Kit, loadRegistry } from '../core/registry.js';
import { toJson, writeAtomically } from '../io/files.js';
import type { Workplace } from './context.js';
import { runInProcess } from './in-process.js';
import { taskEntry } from './local.js';

export interface StageRequest {
  component: string;
  /** The module that exports the component, if no kit does. */
  plugin?: string;
  control?: string;
  parameters: unknown;
  threads: number;
  memoryBytes?: number;
  /** Writes a CPU profile for each thread beside the request. */
  cpuProfile?: boolean;
  workplace: Workplace;
}

type Reply = { products: Products } | { failure: Failure };

function replyFile(requestFile: string): string {
  return join(dirname(requestFile), 'reply.json');
}

/** Runs a computing component in a process of its own, so that it is timed, limited and stopped like any program. */
export async function runInChild(
  request: StageRequest,
  requestFile: string,
  spawn: Context['spawn'],
): Promise<Products> {
  writeFileSync(requestFile, toJson(request));
  const profiling = request.cpuProfile ? ['--cpu-prof', `--cpu-prof-dir=${dirname(requestFile)}`] : [];
  // Node 20 reads extra certificates as it starts, which takes longer than many a stage.
  const needsNetwork = request.plugin || request.workplace.allowedUrls?.length;
  const env = needsNetwork ? undefined : { NODE_EXTRA_CA_CERTS: '' };
  await spawn([process.execPath, ...profiling, taskEntry(), requestFile], { env });
  const path = replyFile(requestFile);
  if (!existsSync(path)) throw new StageError('crash', `${request.component} ended without a result`);
  const reply: Reply = JSON.parse(readFileSync(path, 'utf8'));
  rmSync(path);
  if ('failure' in reply) throw fromFailure(reply.failure);
  return reply.products;
}

/** The child's side of `runInChild`. */
export async function serveStage(kits: readonly Kit[], requestFile: string): Promise<void> {
  const {
    component: name,
    plugin,
    control,
    parameters,
    threads,
    memoryBytes,
    workplace,
  }: StageRequest = JSON.parse(readFileSync(requestFile, 'utf8'));
  let reply: Reply;
  try {
    const owners = kits.filter((kit) => (kit.hasCommands ? name.startsWith(`${kit.name}/`) : !name.includes('/')));
    const components = plugin
      ? await (await import('./plugins.js')).loadPlugin(plugin)
      : [...(await loadRegistry(owners)).values()];
    const component = components.find((each) => each.name === name);
    if (!component) throw new Error(`there is no component "${name}"`);
    reply = { products: await runInProcess(kits, component, parameters, workplace, { threads, memoryBytes, control }) };
  } catch (error) {
    const failure = toFailure(error);
    if (failure.errorClass === 'crash') console.error(error);
    reply = { failure };
  }
  writeAtomically(replyFile(requestFile), JSON.stringify(reply));
}
