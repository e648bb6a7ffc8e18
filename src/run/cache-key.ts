// What a stage's products depend on.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Stage, Trial } from '../catalogue/plan.js';
import { type Artifact, listPaths, mapPaths } from '../core/artifact.js';
import type { Environment } from '../core/variables.js';
import { findProgram } from '../execute/programs.js';
import { buildHash, isInside, shortPath } from '../io/files.js';
import { hashPaths, hashText } from '../io/hash.js';
import { walk } from '../io/tree.js';

const MOST_SCRIPT_BYTES = 1 << 20;
/** These differ from run to run, and no reader wants them. */
const BY_PRODUCT = /(\.log|[\\/]metrics\.tsv)$/;

/** Hashes, so that no secret is stored, under the words by which a change is reported. */
export type Facts = Record<string, string>;

export interface Circumstances {
  trial: Trial;
  stage: Stage;
  env: Environment;
  identity?: object;
  /** By placeholder name. */
  inputs: Record<string, Artifact>;
  /** By the name of each earlier stage. */
  neighbours: ReadonlyMap<string, string>;
}

export function gatherFacts({ trial, stage, env, identity, inputs, neighbours }: Circumstances): Facts {
  const { component, parameters, origins, contract } = stage;
  const mentioned = Array.from(JSON.stringify(parameters).matchAll(/\$\{?(\w+)/g), ([, name]) => name);
  const programs = (contract.programs ?? []).flatMap((name) => findProgram(name, env) ?? []);
  const facts = {
    // A relative path means nothing without its origin, and only built-in simulators and engines are known to take none.
    'its parameters': [component.name, parameters, (component.delegates || component.plugin) && origins],
    'the seed': trial.seed,
    'the number of threads': trial.threads,
    'its source or version': [identity, component.plugin?.sha256],
    'its program': programs.map(describeProgram),
    'its environment': [...Object.keys({ ...trial.env, ...stage.env }), ...mentioned].map((name) => [name, env[name]]),
    'a file beside its input': Object.values(stage.wires)
      .flat()
      .map((wire) => neighbours.get(wire.stage)),
    // An outside program's work outlasts an upgrade.
    truthgate: component.delegates && !component.plugin ? undefined : buildHash(),
    'the platform': [process.platform, process.arch],
    ...Object.fromEntries(
      Object.entries(inputs).map(([name, { sha256, paths }]) => [
        `its input {${name}}`,
        [sha256, mapPaths(paths, (path) => basename(path))],
      ]),
    ),
  };
  return Object.fromEntries(Object.entries(facts).map(([name, value]) => [name, hashText(JSON.stringify([value]))]));
}

/** A script is known by its content, and a large binary more cheaply. */
function describeProgram(path: string): unknown {
  const { size, mtimeMs } = statSync(path);
  return size <= MOST_SCRIPT_BYTES ? hashText(readFileSync(path)) : [realpathSync(path), size, mtimeMs];
}

/** Of the files beside a stage's outputs, which a reader may open too, as it would the data file of a header. */
export function hashNeighbours(out: string, artifacts: readonly Artifact[], signal: AbortSignal): Promise<string> {
  const declared = new Set(artifacts.flatMap(({ paths }) => listPaths(paths)));
  const isDeclared = (path: string): boolean =>
    declared.has(path) || (path !== dirname(path) && isDeclared(dirname(path)));
  const inside = existsSync(out)
    ? Array.from(walk(out)).flatMap(({ path, stats }) => (stats.isFile() ? path : []))
    : [];
  // Among the user's own files, only those with the same stem.
  const stemOf = (path: string): string => join(dirname(path), basename(path).split('.')[0]);
  const outside = [...declared].filter((path) => !isInside(path, out));
  const stems = new Set(outside.map(stemOf));
  const siblings = [...new Set(outside.map(dirname))]
    .flatMap((folder) =>
      readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? join(folder, entry.name) : [])),
    )
    .filter((path) => stems.has(stemOf(path)));
  const neighbours = [...inside, ...siblings].filter((path) => !isDeclared(path) && !BY_PRODUCT.test(path));
  return hashPaths(Object.fromEntries(neighbours.map((path) => [shortPath(path, out), path])), signal);
}
