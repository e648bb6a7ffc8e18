import { isDeepStrictEqual } from 'node:util';
import type { Contract } from '../core/component.js';
import { toFailure } from '../core/errors.js';
import type { Registered, Registry } from '../core/registry.js';
import { suggest } from '../core/suggest.js';
import { type Flaw, validate } from '../core/validate.js';
import { isRecord, type Located } from './located.js';
import type { Scope } from './placeholders.js';
import type { StageKind } from './plan.js';
import { settleSpellings } from './spelling.js';
import { unfilled } from './template.js';

/** Keys of a step that the harness reads. All others are the component's parameters. */
export const STEP_KEYS = [
  'use',
  'as',
  'in',
  'reveal',
  'optional',
  'of',
  'against',
  'workdir',
  'env',
  'requires',
] as const;

/** What `use` can name. */
export interface Library {
  registry: Registry;
  named: ReadonlyMap<string, Located>;
}

/** A use of a component, with the keys of the named components it builds on. */
export interface Use {
  where: Located;
  component: Registered;
  keys: ReadonlyMap<string, Located>;
  /** The definitions it builds on, then its own. Their `env` and `requires` add up. */
  layers: Located[];
}

export interface Step extends Use {
  kind: StageKind;
  parameters: Record<string, unknown>;
  origins: Record<string, string>;
  /** Absent when the parameters are wrong. */
  contract?: Contract;
  /** The run-time placeholders in its parameters. */
  deferred: Map<string, Located>;
}

/** Follows names and lists down to registered components. One that cannot be resolved leaves `undefined`. */
export function resolveUses(
  written: Located,
  library: Library,
  scope: Scope,
  trail: string[] = [],
): (Use | undefined)[] {
  const where = scope.follow(written);
  if (Array.isArray(where.value)) return where.children().flatMap((item) => resolveUses(item, library, scope, trail));
  const naming = isRecord(where.value) ? scope.follow(where.at('use')) : where;
  const refuse = (message: string): undefined[] => [scope.problems.add(naming, message)];
  if (typeof naming.value !== 'string') return refuse('name a component here, as "NAME" or as {use: NAME, ...}');
  const name = scope.expand(naming);
  if (typeof name !== 'string') return [undefined];

  const own = where.children().map((child): [string, Located] => [child.key, child]);
  const component = library.registry.get(name);
  if (component) return [{ where, component, keys: new Map(own), layers: [where] }];
  const definition = library.named.get(name);
  if (!definition)
    return refuse(`unknown component "${name}"${suggest(name, [...library.named.keys(), ...library.registry.keys()])}`);
  if (trail.includes(name)) return refuse(`the component "${name}" is built on itself`);
  const bases = resolveUses(definition, library, scope, [...trail, name]);
  if (bases.length > 1 && own.length > 1) return refuse(`"${name}" is a list of steps, so it takes no parameters`);
  return bases.map(
    (base) => base && { ...base, where, keys: new Map([...base.keys, ...own]), layers: [...base.layers, where] },
  );
}

/** A step as a control changes it: with other parameters, or with another component under the same name. */
export function amend(use: Use, change: Located, library: Library, scope: Scope): Use | undefined {
  if (isRecord(change.value) && change.at('use').value === undefined) {
    const keys = new Map([...use.keys, ...change.children().map((child) => [child.key, child] as const)]);
    return { ...use, keys, layers: [...use.layers, change] };
  }
  const [other, ...more] = resolveUses(change, library, scope);
  if (more.length > 0) return scope.problems.add(change, 'a control replaces one step by one step');
  const alias = [...use.keys].filter(([key]) => key === 'as');
  return other && { ...other, keys: new Map([...other.keys, ...alias]) };
}

function parameterKeys({ keys }: Use): Located[] {
  return [...keys.values()].filter((entry) => !STEP_KEYS.some((key) => key === entry.key) && entry.value !== undefined);
}

/** Reports parameters that the component does not have. This needs no experiment, so it suits unused components too. */
export function knownParameters(use: Use, scope: Scope): Located[] {
  const names = Object.keys(use.component.parameters.shape);
  return parameterKeys(use).filter((entry) => {
    if (names.includes(entry.key)) return true;
    const hint = suggest(entry.key, [...names, ...STEP_KEYS]);
    return scope.problems.add(entry, `${use.component.name} has no parameter "${entry.key}"${hint}`);
  });
}

export function toStep(use: Use, kind: StageKind, scope: Scope): Step {
  const { component, where, keys, layers } = use;
  const step: Step = { component, where, keys, layers, kind, parameters: {}, origins: {}, deferred: new Map() };
  if (!component.kinds.includes(kind === 'reference' ? 'workflow' : kind)) {
    scope.problems.add(where, `${component.name} is a ${component.kinds.join(' or ')}, and cannot be the ${kind}`);
    return step;
  }
  const entries = knownParameters(use, scope);
  const unexpanded = new Set<string>();
  for (const entry of entries) {
    const before = scope.problems.reports;
    step.parameters[entry.key] = scope.expand(entry, (name, place) => step.deferred.set(name, place));
    step.origins[entry.key] = scope.follow(entry).here;
    if (scope.problems.reports > before) unexpanded.add(entry.key);
  }
  step.parameters = settleSpellings(step.parameters, component.parameters);
  const { contract, flaws = [] } = contractOf(component, unfilled(step.parameters));
  for (const { path, message } of flaws) {
    const [key, ...rest] = path;
    if (!unexpanded.has(String(key)))
      scope.problems.add(use.keys.get(String(key))?.at(...rest) ?? where, `${component.name}: ${message}`);
  }
  step.contract = contract;
  return step;
}

type Checked = { contract?: Contract; flaws?: Flaw[] };

/** The cells of a matrix, and the seeds of a cell, mostly repeat the parameters of the one before. */
const lastChecked = new WeakMap<Registered, { parameters: unknown; checked: Checked }>();

function contractOf(component: Registered, parameters: unknown): Checked {
  const last = lastChecked.get(component);
  if (last && isDeepStrictEqual(last.parameters, parameters)) return last.checked;
  const { value, flaws } = validate(component.parameters, parameters);
  let checked: Checked;
  try {
    checked = { contract: value && component.contract(value), flaws };
  } catch (error) {
    checked = { flaws: [{ path: [], message: `its contract failed: ${toFailure(error).message}` }] };
  }
  lastChecked.set(component, { parameters, checked });
  return checked;
}
