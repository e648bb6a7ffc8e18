import type { Component } from './component.js';
import { InputError } from './errors.js';
import { suggest } from './suggest.js';
import type { TaskModule } from './task.js';

/** A field's components and tasks. Nothing is imported until it is asked for. */
export interface Kit {
  name: string;
  summary: string;
  /** The files under `examples/` that `truthgate init` copies. */
  starter: readonly string[];
  components(): Promise<readonly Component[]>;
  tasks?(): Promise<TaskModule>;
}

export function findKit(kits: readonly Kit[], name: string): Kit {
  const kit = kits.find((candidate) => candidate.name === name);
  if (kit) return kit;
  const names = kits.map((candidate) => candidate.name);
  throw new InputError(`unknown kit "${name}"${suggest(name, names)}`);
}

/** Components by name. */
export type Registry = ReadonlyMap<string, Component>;

export async function loadRegistry(kits: readonly Kit[]): Promise<Registry> {
  const registry = new Map<string, Component>();
  for (const component of (await Promise.all(kits.map((kit) => kit.components()))).flat()) {
    if (registry.has(component.name)) throw new InputError(`two components are named "${component.name}"`);
    registry.set(component.name, component);
  }
  return registry;
}
