// Keeps secrets out of the programs of a night, and out of its records.
import type { Environment } from '../core/variables.js';
import type { Config, Reach } from './config.js';

const SOUNDS_SECRET = /TOKEN|SECRET|PASS|KEY|HOOK|CREDENTIAL/i;
/** Anything shorter would blank out ordinary words. */
const SHORTEST_SECRET = 4;

function mentionedIn(value: unknown): string[] {
  return Array.from(JSON.stringify(value).matchAll(/\$\{(\w+)/g), ([, name]) => name);
}

/** The variables behind webhooks, passwords and a repository's login. */
function secretNames({ channels, repository = '' }: Reach & Partial<Config>): string[] {
  const logins = [
    /\/\/[^/]*@/.exec(repository)?.[0] ?? '',
    ...channels.map(({ slack, mattermost, webhook, mail }) => [slack, mattermost, webhook, mail?.password]),
  ];
  return [...mentionedIn(logins), ...mentionedIn(repository).filter((name) => SOUNDS_SECRET.test(name))];
}

/** What builds and tests get, so that one which prints its environment shows no secret of the runner's. */
export function withoutSecrets(config: Config): Environment {
  const names = secretNames(config);
  return Object.fromEntries(Object.entries(config.env).filter(([name]) => !names.includes(name)));
}

/** Blanks out those secrets, and the variables that the file hands on if their names sound like one. */
export function redactor(config: Reach & Partial<Config>): (text: string) => string {
  const handedOn = mentionedIn([config.variables, config.tiers, config.build]).filter((name) =>
    SOUNDS_SECRET.test(name),
  );
  const secrets = [...secretNames(config), ...handedOn]
    .flatMap((name) => config.env[name] ?? [])
    .filter(({ length }) => length >= SHORTEST_SECRET);
  return (text) =>
    secrets.reduce((clean, secret) => clean.replaceAll(secret, '***'), text).replace(/(?<=\w:\/\/)[^/\s@]+@/g, '');
}
