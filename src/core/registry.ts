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
  /** Whether its components are named `KIT/NAME`, and so are commands too. */
  hasCommands?: boolean;
  components(): Promise<readonly Component[]>;
  tasks?(): Promise<TaskModule>;
}

export function findKit(kits: readonly Kit[], name: string): Kit {
  const kit = kits.find((candidate) => candidate.name === name);
  if (kit) return kit;
  const names = kits.map((candidate) => candidate.name);
  throw new InputError(`unknown kit "${name}"${suggest(name, names)}`);
}

export interface Registered extends Component {
  /** The module that exports it, and the hash of that module with all it imports. */
  plugin?: { path: string; sha256: string };
}

/** Components by name. */
export type Registry = ReadonlyMap<string, Registered>;

export async function loadRegistry(kits: readonly Kit[]): Promise<Registry> {
  const registry = new Map<string, Component>();
  for (const component of (await Promise.all(kits.map((kit) => kit.components()))).flat()) {
    if (registry.has(component.name)) throw new InputError(`two components are named "${component.name}"`);
    registry.set(component.name, component);
  }
  return registry;
}
