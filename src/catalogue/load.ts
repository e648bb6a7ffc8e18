import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import { InputError } from '../core/errors.js';
import { type Kit, loadRegistry, type Registry } from '../core/registry.js';
import { durationSeconds } from '../core/schemas.js';
import { parseSize } from '../core/size.js';
import { parseParameters } from '../core/validate.js';
import { findCheckout } from '../git/checkout.js';
import { isInside, onUserPath, readText, shortPath } from '../io/files.js';
import { Planner } from './experiments.js';
import { fileAndLine } from './gates.js';
import type { Located, SourceFile } from './located.js';
import { Scope } from './placeholders.js';
import type { Plan, Trial } from './plan.js';
import { withPlugins } from './plugins.js';
import { Problems } from './problems.js';
import { type Selection, selectTrials } from './select.js';
import { knownParameters, type Library, resolveUses } from './steps.js';
import type { PlannerOptions } from './trial.js';
import { parseSource } from './yaml.js';

export interface PlanOptions extends Selection {
  /** The catalogue folder. Default: `experiments`. */
  dir?: string;
  /** Replaces the seed of every experiment. */
  seed?: number;
  /** Replaces the `memory` of every experiment, such as `512MiB`. */
  memory?: string;
  /** What `{build}` stands for. Default: `build` in the checkout. */
  build?: string;
  /** For experiments that have none of their own, such as `10m`. */
  timeout?: string;
}

const DEFAULT_FOLDER = 'experiments';
const FILE_KEYS = ['plugins', 'components', 'experiments'];

/** Validates the whole catalogue and picks the trials to run. Throws one error that lists every problem. */
export async function planCatalogue(
  builtIn: Registry,
  { dir = DEFAULT_FOLDER, seed, memory, build: buildFolder, timeout, ids, labels }: PlanOptions = {},
): Promise<Plan> {
  const folder = resolve(dir);
  const sources = readSources(dir);
  const problems = new Problems();
  const roots = parseSources(sources, problems);
  const registry = await withPlugins(builtIn, roots, problems);
  const library = collectComponents(roots, registry, problems);
  const checkout = findCheckout(folder, dirname(folder));
  const build = buildFolder ? resolve(buildFolder) : join(checkout, 'build');
  const timeoutSeconds = timeout
    ? parseParameters(z.object({ timeout: durationSeconds }), { timeout }).timeout
    : undefined;
  const options = {
    library,
    problems,
    checkout,
    build,
    timeoutSeconds,
    seed,
    memoryBytes: parseSize('memory', memory),
  };
  const planner = plannerOf(roots, options);
  // The ids of a file that could not be read are unknown, so the selection cannot be judged.
  const trials = selectTrials(planner.trials(), roots.length === sources.length ? { ids, labels } : {}, problems);
  problems.throwIfAny();
  if (trials.length === 0)
    throw new InputError(`${dir}: the catalogue has no experiments; add some under "experiments:"`);
  return {
    folder,
    sources,
    trials,
    checkout,
    registry,
    request: { ids, labels, seed },
    variant: (id, variation) => planner.variant(id, variation),
    trialAt(id, tree) {
      // Another work tree has its own build.
      const there =
        tree === checkout ? build : join(tree, isInside(build, checkout) ? relative(checkout, build) : 'build');
      const ordered = selectTrials(
        plannerOf(roots, { ...options, checkout: tree, build: there }).trials(),
        { ids: [id] },
        problems,
      );
      return { trial: ordered[ordered.length - 1], needed: ordered.slice(0, -1) };
    },
  };
}

/** The same, but sooner: kits that the catalogue never names are loaded only to word an error. */
export async function planWithNamedKits(kits: readonly Kit[], options: PlanOptions = {}): Promise<Plan> {
  const sources = readSources(options.dir ?? DEFAULT_FOLDER);
  const named = kits.filter(({ name, hasCommands }) => !hasCommands || sources.some(({ text }) => text.includes(name)));
  return planCatalogue(await loadRegistry(named), options).catch(async (error) => {
    if (named.length === kits.length) throw error;
    return planCatalogue(await loadRegistry(kits), options);
  });
}

/** The components that a catalogue can use, whether or not the rest of it is right. */
export function readRegistry(builtIn: Registry, dir: string): Promise<Registry> {
  const problems = new Problems();
  return withPlugins(builtIn, parseSources(readSources(dir), problems), problems);
}

/** Every trial of another version of a plan's files, as far as it can be understood. */
export function replan(
  { registry, checkout }: Plan,
  sources: readonly SourceFile[],
): { trials: Trial[]; isValid: boolean; isReadable: boolean } {
  const problems = new Problems();
  const roots = parseSources(sources, problems);
  const library = collectComponents(roots, registry, problems);
  const trials = plannerOf(roots, { library, problems, checkout, build: join(checkout, 'build') }).trials();
  return { trials, isValid: problems.reports === 0, isReadable: roots.length === sources.length };
}

export function isCatalogueFile(name: string): boolean {
  return /^[^.].*\.ya?ml$/i.test(name);
}

function readSources(dir: string): SourceFile[] {
  const names = existsSync(dir) ? onUserPath(dir, () => readdirSync(dir)) : [];
  const paths = names.filter(isCatalogueFile).map((name) => resolve(join(dir, name)));
  if (paths.length === 0) {
    throw new InputError(
      `${dir}: no *.yaml catalogue here; start one with "truthgate init", or name its folder with --dir`,
    );
  }
  return paths.sort().map((path) => ({ path, name: shortPath(path, process.cwd()), text: readText(path) }));
}

function parseSources(sources: readonly SourceFile[], problems: Problems): Located[] {
  return sources.flatMap((source) => {
    const root = parseSource(source, (place, message) => problems.add(place, message));
    return root && problems.expectMap(root, 'a catalogue file', FILE_KEYS) ? [root] : [];
  });
}

function plannerOf(roots: readonly Located[], options: PlannerOptions): Planner {
  const planner = new Planner(options);
  for (const root of roots)
    for (const experiment of options.problems.items(root.at('experiments'))) planner.add(experiment);
  return planner;
}

function collectComponents(roots: readonly Located[], registry: Registry, problems: Problems): Library {
  const named = new Map<string, Located>();
  const byFoldedName = new Map<string, Located>();
  for (const definition of roots.flatMap((root) => problems.entries(root.at('components')))) {
    const name = definition.key;
    const earlier = byFoldedName.get(name.toLowerCase());
    if (earlier) problems.add(definition, `duplicate component "${name}", first defined at ${fileAndLine(earlier)}`);
    else if (registry.has(name))
      problems.add(
        definition,
        `"${name}" is a ${registry.get(name)?.plugin ? "plug-in's" : 'built-in'} component; choose another name`,
      );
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
