// Reads `nightly.yaml`.
import { existsSync } from 'node:fs';
import { availableParallelism, homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import type { Located } from '../catalogue/located.js';
import { Scope } from '../catalogue/placeholders.js';
import { Problems } from '../catalogue/problems.js';
import { settings } from '../catalogue/settings.js';
import { parseSource } from '../catalogue/yaml.js';
import { InputError, toFailure } from '../core/errors.js';
import { durationSeconds, text } from '../core/schemas.js';
import { type Environment, expandVariables } from '../core/variables.js';
import { findCheckout } from '../git/checkout.js';
import { git } from '../git/git.js';
import { isInside, readText, shortPath } from '../io/files.js';
import { hashText } from '../io/hash.js';
import { cacheFolder } from '../io/shelf.js';
import { type Channel, channel, commands, requires, retention, type Tier, tier } from './settings.js';

const KEYS = [
  'name',
  'repository',
  'branch',
  'archive',
  'workspace',
  'url',
  'secrets',
  'limit',
  'requires',
  'env',
  'build',
  'build_folder',
  'tiers',
  'retention',
  'notify',
];
/** So that a night which hangs has ended before the next is due. */
const DEFAULT_LIMIT_S = 20 * 3600;

/** What it takes to tell someone, even when the rest of the file is wrong. */
export interface Reach {
  project: string;
  /** The folder of the file. */
  here: string;
  channels: Channel[];
  /** With the variables of `secrets`. */
  env: Environment;
  /** Of those variables. */
  privateNames: string[];
}

export interface Config extends Reach {
  path: string;
  /** With `${NAME}` unexpanded. */
  repository: string;
  branch?: string;
  archive: string;
  /** Ours alone. It holds the mirror and the checkout. */
  workspace: string;
  checkout: string;
  buildFolder: string;
  url?: string;
  limitSeconds: number;
  requires: z.output<typeof requires>;
  variables: Record<string, string>;
  build: string[][];
  tiers: Tier[];
  retention?: z.output<typeof retention>;
}

export function resolvePath(written: string, here: string, env: Environment): string {
  return resolve(
    here,
    expandVariables(written, env).replace(/^~(?=$|[\\/])/, () => homedir()),
  );
}

/** A URL, or scp's `host:path`. */
export function isRemote(repository: string): boolean {
  return /^([^/\\]{2,}:|\$\{)/.test(repository);
}

function readSecrets(path: string): object {
  const source = readText(path);
  const [, cut] = /^\s*(?:export +)?(\w+)=[^'"\s]+#/m.exec(source) ?? [];
  if (cut) throw new InputError(`${path}: a # would start a comment in the value of ${cut}; put that in quotes`);
  return parseEnv(source);
}

export interface Reading {
  /** Gives a bisection a workspace beside the night's. */
  purpose?: 'night' | 'bisect';
  onReach?(reach: Reach): void;
}

export function readConfig(file: string, reading: Reading = {}): Config {
  if (!existsSync(file)) throw new InputError(`${file} does not exist; docs/nightly.md shows how to write one`);
  return parseConfig(resolve(file), readText(file), reading);
}

export function parseConfig(path: string, source: string, { purpose = 'night', onReach }: Reading): Config {
  const name = shortPath(path, process.cwd());
  const here = dirname(path);
  const problems = new Problems();
  const parsed = parseSource({ path, name, text: source }, (place, message) => problems.add(place, message));
  if (!parsed || !problems.expectMap(parsed, name, KEYS)) problems.throwIfAny(name);
  const root = parsed as Located;
  const plain = new Scope(problems, new Map(), new Map());
  const env = { ...process.env };
  const attempt = <Value>(key: string, use: (written: string) => Value): Value | undefined => {
    const written = plain.parse(root.at(key), text);
    try {
      return written === undefined ? undefined : use(written);
    } catch (error) {
      return problems.add(root.at(key), `${key}: ${toFailure(error).message}`);
    }
  };
  const pathAt = (key: string): string | undefined => attempt(key, (written) => resolvePath(written, here, env));

  const secrets = attempt('secrets', (written) => readSecrets(resolvePath(written, here, env))) ?? {};
  Object.assign(env, secrets);
  const home = findCheckout(here, here);
  const project = plain.parse(root.at('name'), settings.id) ?? basename(home);
  const reach = {
    project,
    here,
    env,
    privateNames: Object.keys(secrets),
    channels: problems.items(root.at('notify')).flatMap((item) => plain.parse(item, channel) ?? []),
  };
  onReach?.(reach);

  const origin = git(home, 'remote', 'get-url', 'origin');
  const written = plain.parse(root.at('repository'), text);
  const repository = written ?? origin ?? home;
  const archive = pathAt('archive') ?? join(homedir(), 'truthgate-nightly', project);
  const workspaces =
    pathAt('workspace') ?? join(cacheFolder(env), 'nightly', `${project}-${hashText(archive).slice(0, 8)}`);
  if (isInside(archive, workspaces))
    problems.add(root.at('archive'), 'the archive must lie outside the workspace, which is emptied every night');
  const workspace = join(workspaces, purpose);
  const checkout = join(workspace, 'checkout');
  const buildFolder = resolve(checkout, plain.parse(root.at('build_folder'), text) ?? 'build');
  if (!isInside(buildFolder, checkout))
    problems.add(root.at('build_folder'), 'give a path in the checkout, so that every night builds afresh');

  // Only a tier knows {out} and {entry}.
  const scope = plain.with({
    checkout,
    build: buildFolder,
    cores: availableParallelism(),
    out: '{out}',
    entry: '{entry}',
  });
  const config: Config = {
    ...reach,
    path,
    repository: isRemote(repository) ? repository : resolvePath(repository, written ? here : home, env),
    branch: plain.parse(root.at('branch'), text),
    archive,
    workspace,
    checkout,
    buildFolder,
    url: plain.parse(root.at('url'), z.url()),
    limitSeconds: plain.parse(root.at('limit'), durationSeconds) ?? DEFAULT_LIMIT_S,
    requires: plain.parse(root.at('requires'), requires) ?? requires.parse({}),
    variables: scope.parse(root.at('env'), settings.env) ?? {},
    build: scope.parse(root.at('build'), commands) ?? [],
    tiers: readTiers(root.at('tiers'), scope),
    retention: plain.parse(root.at('retention'), retention),
  };
  problems.throwIfAny(name);
  return config;
}

function readTiers(listed: Located, scope: Scope): Tier[] {
  const { problems } = scope;
  const items = problems.items(listed);
  if (items.length === 0) problems.add(listed, 'list at least one tier under "tiers"');
  const names = new Set<string>();
  return items.flatMap((item) => {
    const parsed = scope.parse(item, tier);
    if (!parsed) return [];
    if (names.has(parsed.name.toLowerCase())) problems.add(item, `another tier is named "${parsed.name}"`);
    names.add(parsed.name.toLowerCase());
    return { ...parsed, gate: parsed.gate ?? (parsed.name === 'fast' && !parsed.report_only) };
  });
}
