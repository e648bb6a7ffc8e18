// Keeps secrets out of the programs of a night, and out of its records.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Environment } from '../core/variables.js';
import { walk } from '../io/tree.js';
import { escapeXml } from '../io/xml.js';
import { plain } from '../report/markdown.js';
import type { Config, Reach } from './config.js';

type Settings = Reach & Partial<Config>;

const SOUNDS_SECRET = /TOKEN|SECRET|PASS|KEY|HOOK|CREDENTIAL/i;
const LOGIN = /(?<=\w:\/\/)[^/\s@]+@/g;
/** Anything shorter would blank out ordinary words. */
const SHORTEST_SECRET = 4;
const TEXT_FILE = /\.(txt|log|xml|json|md|html|tsv)$/;
const MOST_SEARCHED_BYTES = 256 << 20;

function mentionedIn(value: unknown): string[] {
  return Array.from(JSON.stringify(value).matchAll(/\$\{(\w+)/g), ([, name]) => name);
}

/** The variables of the `secrets` file, and those behind webhooks, passwords and a repository's login. */
function secretNames({ channels, repository = '', env, privateNames }: Settings): string[] {
  const logins = [
    repository.match(LOGIN),
    ...channels.map(({ slack, mattermost, webhook, mail }) => [slack, mattermost, webhook, mail?.password]),
  ];
  return [
    ...privateNames,
    ...mentionedIn(logins),
    ...mentionedIn(repository).filter((name) => SOUNDS_SECRET.test(name) || env[name]?.match(LOGIN)),
  ];
}

/** What builds and tests get, so that one which prints its environment shows no secret of the runner's. */
export function withoutSecrets(config: Config): Environment {
  const names = secretNames(config);
  return Object.fromEntries(Object.entries(config.env).filter(([name]) => !names.includes(name)));
}

/** Those, and the variables that the file hands on if their names sound like one. */
function secretValues(config: Settings): string[] {
  const handedOn = mentionedIn([config.variables, config.tiers, config.build]).filter((name) =>
    SOUNDS_SECRET.test(name),
  );
  return [...secretNames(config), ...handedOn]
    .flatMap((name) => config.env[name] ?? [])
    .filter(({ length }) => length >= SHORTEST_SECRET);
}

/** As each kind of record spells it, the longest first so that no escape is cut in two. */
function spellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  return [...new Set([secret, json, json.replaceAll('<', '\\u003c'), escapeXml(secret), plain(secret)])].sort(
    (a, b) => b.length - a.length,
  );
}

function blankOut(text: string, secrets: readonly string[]): string {
  return secrets.reduce((clean, secret) => clean.replaceAll(secret, '***'), text);
}

export function redactor(config: Settings): (text: string) => string {
  const secrets = secretValues(config).flatMap(spellings);
  return (text) => blankOut(text, secrets).replace(LOGIN, '');
}

/** For what a test that was handed a secret has printed. */
export function redactFiles(folder: string, config: Config): void {
  const handedOn = new Set(mentionedIn([config.variables, config.tiers, config.build]).map((name) => config.env[name]));
  const secrets = secretValues(config)
    .filter((secret) => handedOn.has(secret))
    .flatMap(spellings);
  for (const { path, stats } of secrets.length > 0 ? walk(folder) : []) {
    if (!stats.isFile() || !TEXT_FILE.test(path) || stats.size > MOST_SEARCHED_BYTES) continue;
    const bytes = readFileSync(path);
    if (secrets.some((secret) => bytes.includes(secret))) writeFileSync(path, blankOut(bytes.toString(), secrets));
  }
}
