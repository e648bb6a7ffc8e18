import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { toFailure } from '../core/errors.js';
import type { Registry } from '../core/registry.js';
import type { Located } from './located.js';
import type { Problems } from './problems.js';

/** The registry with the components of every module that a file lists under `plugins`. */
export async function withPlugins(builtIn: Registry, roots: readonly Located[], problems: Problems): Promise<Registry> {
  const entries = roots
    .map((root) => root.at('plugins'))
    .flatMap((listed) => (typeof listed.value === 'string' ? listed : problems.items(listed)));
  if (entries.length === 0) return builtIn;
  const { hashPlugin, loadPlugin, resolveModule } = await import('../execute/plugins.js');
  const registry = new Map(builtIn);
  const reportsBefore = problems.reports;
  for (const entry of entries) {
    const written = String(entry.value).replace(/^\{here\}/, '.');
    const local = resolve(entry.here, written);
    const importer = join(entry.here, 'catalogue.yaml');
    const path = (existsSync(local) && resolveModule(local, importer)) || resolveModule(written, importer);
    try {
      if (!path) throw new Error(`there is no ${local}, and no such package is installed`);
      const plugin = { path, sha256: hashPlugin(path) };
      for (const component of await loadPlugin(path)) {
        const earlier = registry.get(component.name);
        if (earlier && earlier.plugin?.path !== path)
          throw new Error(`the name "${component.name}" is taken by ${earlier.plugin?.path ?? 'a built-in component'}`);
        registry.set(component.name, { ...component, plugin });
      }
    } catch (error) {
      problems.add(
        entry,
        `the plug-in ${written} cannot be loaded: ${toFailure(error).message.replace(/\s*\n\s*/g, ' ')}`,
      );
    }
  }
  // Every use of its components would be reported too.
  if (problems.reports > reportsBefore) problems.throwIfAny();
  return registry;
}
