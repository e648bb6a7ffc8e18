import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../core/errors.js';
import type { Registry } from '../core/registry.js';
import { parseMemory } from '../core/size.js';
import { findCheckout } from '../git/checkout.js';
import { onUserPath, readText, shortPath } from '../io/files.js';
import { Planner } from './experiments.js';
import { fileAndLine } from './gates.js';
import type { Located, SourceFile } from './located.js';
import { Scope } from './placeholders.js';
import type { Plan, Trial } from './plan.js';
import { Problems } from './problems.js';
import { type Selection, selectTrials } from './select.js';
import { knownParameters, type Library, resolveUses } from './steps.js';
import { parseSource } from './yaml.js';

export interface PlanOptions extends Selection {
  /** The catalogue folder. Default: `experiments`. */
  dir?: string;
  /** Replaces the seed of every experiment. */
  seed?: number;
  /** Replaces the `memory` of every experiment, such as `512MiB`. */
  memory?: string;
}

/** Validates the whole catalogue and picks the trials to run. Throws one error that lists every problem. */
export function planCatalogue(
  registry: Registry,
  { dir = 'experiments', seed, memory, ...selection }: PlanOptions = {},
): Plan {
  const folder = resolve(dir);
  const sources = readSources(dir);
  const problems = new Problems();
  const roots = sources.flatMap((source) => {
    const root = parseSource(source, (place, message) => problems.add(place, message));
    return root && problems.expectMap(root, 'a catalogue file', ['components', 'experiments']) ? [root] : [];
  });

  const library = collectComponents(roots, registry, problems);
  const memoryBytes = parseMemory(memory);
  const checkout = findCheckout(folder, dirname(folder));
  const trialsAt = (tree: string): Trial[] => {
    const planner = new Planner({ library, problems, checkout: tree, seed, memoryBytes });
    for (const root of roots) for (const experiment of problems.items(root.at('experiments'))) planner.add(experiment);
    return planner.trials();
  };
  // The ids of a file that could not be read are unknown, so the selection cannot be judged.
  const trials = selectTrials(trialsAt(checkout), roots.length === sources.length ? selection : {}, problems);
  problems.throwIfAny();
  if (trials.length === 0)
    throw new InputError(`${dir}: the catalogue has no experiments; add some under "experiments:"`);
  const trialAt: Plan['trialAt'] = (id, tree) => {
    const ordered = selectTrials(trialsAt(tree), { ids: [id] }, problems);
    return { trial: ordered[ordered.length - 1], needed: ordered.slice(0, -1) };
  };
  return { folder, sources, trials, checkout, trialAt };
}

function readSources(dir: string): SourceFile[] {
  const names = existsSync(dir) ? onUserPath(dir, () => readdirSync(dir)) : [];
  const paths = names.filter((name) => /^[^.].*\.ya?ml$/i.test(name)).map((name) => resolve(join(dir, name)));
  if (paths.length === 0) {
    throw new InputError(
      `${dir}: no *.yaml catalogue here; start one with "truthgate init", or name its folder with --dir`,
    );
  }
  return paths.sort().map((path) => ({ path, name: shortPath(path, process.cwd()), text: readText(path) }));
}

function collectComponents(roots: readonly Located[], registry: Registry, problems: Problems): Library {
  const named = new Map<string, Located>();
  const byFoldedName = new Map<string, Located>();
  for (const definition of roots.flatMap((root) => problems.entries(root.at('components')))) {
    const name = definition.key;
    const earlier = byFoldedName.get(name.toLowerCase());
    if (earlier) problems.add(definition, `duplicate component "${name}", first defined at ${fileAndLine(earlier)}`);
    else if (registry.has(name)) problems.add(definition, `"${name}" is a built-in component; choose another name`);
    byFoldedName.set(name.toLowerCase(), earlier ?? definition);
    if (!named.has(name)) named.set(name, definition);
  }

  // Values can depend on the experiment, but names cannot, so those are checked even in a component that is not used.
  const library = { registry, named };
  const scope = new Scope(problems, new Map(), new Map());
  for (const [name, definition] of named) {
    const namings = [definition, ...(Array.isArray(definition.value) ? definition.children() : [])];
    if (
      namings.some((step) =>
        [step.value, step.at('use').value].some((use) => typeof use === 'string' && use.includes('{')),
      )
    )
      continue;
    for (const use of resolveUses(definition, library, scope, [name])) if (use) knownParameters(use, scope);
  }
  return library;
}
