// What a stage's products depend on.
import { realpathSync, statSync } from 'node:fs';
import { basename, isAbsolute, resolve } from 'node:path';
import type { Stage, Trial } from '../catalogue/plan.js';
import { unfilled } from '../catalogue/template.js';
import { type Artifact, mapPaths } from '../core/artifact.js';
import type { Environment } from '../core/variables.js';
import { findProgram } from '../execute/programs.js';
import { buildHash } from '../io/files.js';
import { hashPaths, hashText } from '../io/hash.js';

/** Hashes, so that no secret is stored, under the words by which a change is reported. */
export type Facts = Record<string, string>;

export interface Circumstances {
  trial: Trial;
  stage: Stage;
  env: Environment;
  identity?: object;
  /** By placeholder name. */
  inputs: Record<string, Artifact>;
}

export function gatherFacts({ trial, stage, env, identity, inputs }: Circumstances): Facts {
  const { component, parameters, origins, contract } = stage;
  const mentioned = Array.from(JSON.stringify(parameters).matchAll(/\$\{?(\w+)/g), ([, name]) => name);
  const programs = (contract.programs ?? []).flatMap((name) => findProgram(name, env) ?? []);
  const facts = {
    // A relative path means nothing without its origin, and only built-in simulators and engines are known to take none.
    'its parameters': [component.name, parameters, (component.delegates || component.plugin) && origins],
    'the seed': trial.seed,
    'the number of threads': trial.threads,
    'its source or version': [identity, component.plugin?.sha256],
    'its program': programs.map((path) => [realpathSync(path), statSync(path).size]),
    'its environment': [...Object.keys({ ...trial.env, ...stage.env }), ...mentioned].map((name) => [name, env[name]]),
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

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(textsIn) : [];
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The files that its parameters name, whole or inside a text, such as a script that `source` forgot. */
export function namedFiles({ parameters, origins }: Stage): string[] {
  const paths = Object.entries(parameters).flatMap(([key, value]) =>
    textsIn(unfilled(value))
      .flatMap((text) => [
        text,
        text.slice(text.indexOf('=') + 1),
        ...text.split(/["']/),
        ...text.split(/[\s"'=;,<>|()]+/),
      ])
      .map((word) => (isAbsolute(word) ? word : resolve(origins[key], word))),
  );
  return [...new Set(paths)].filter((path) => !/^\/(dev|proc|sys)\//.test(path) && isFile(path));
}

export function hashIfFile(path: string, signal: AbortSignal): Promise<string> | undefined {
  return isFile(path) ? hashPaths(path, signal) : undefined;
}
