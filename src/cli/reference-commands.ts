import { existsSync } from 'node:fs';
import { readRegistry } from '../catalogue/load.js';
import { catalogueSchema } from '../catalogue/schema.js';
import { InputError } from '../core/errors.js';
import { type Kit, loadRegistry, type Registry } from '../core/registry.js';
import { suggest } from '../core/suggest.js';
import { toJson } from '../io/files.js';
import { describeComponent, formatComponents } from '../report/components.js';
import type { CatalogueFlags } from './catalogue-commands.js';
import { DEFAULT_CATALOGUE, printResult } from './terminal.js';

async function registryFor(kits: readonly Kit[], dir: string): Promise<Registry> {
  const builtIn = await loadRegistry(kits);
  return dir !== DEFAULT_CATALOGUE || existsSync(dir) ? readRegistry(builtIn, dir) : builtIn;
}

export async function components(kits: readonly Kit[], names: string[], { dir, json }: CatalogueFlags): Promise<void> {
  const registry = await registryFor(kits, dir);
  const described = (names.length > 0 ? names : [...registry.keys()]).map((name) => {
    const component = registry.get(name);
    if (!component) throw new InputError(`unknown component "${name}"${suggest(name, registry.keys())}`);
    return describeComponent(component);
  });
  printResult(json, { components: described }, () => formatComponents(described));
}

export async function schema(kits: readonly Kit[], { dir }: CatalogueFlags): Promise<void> {
  process.stdout.write(toJson(catalogueSchema(await registryFor(kits, dir))));
}
