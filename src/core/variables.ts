import { StageError } from './errors.js';

export type Environment = Record<string, string | undefined>;

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** The first `${NAME}` in the text that has no value. `${NAME:-fallback}` always has one. */
export function unsetVariable(text: string, env: Environment): string | undefined {
  return [...text.matchAll(VARIABLE)].find(([, name, fallback]) => !env[name] && fallback === undefined)?.[1];
}

/** Replaces each `${NAME}`. An unset one is an error, since an empty string would name some other file. */
export function expandVariables(text: string, env: Environment): string {
  const unset = unsetVariable(text, env);
  if (unset) {
    const remedy = `set it, write \${${unset}:-} if it may be empty, or list it under "requires" to skip without it`;
    throw new StageError('requirement', `"${text}" needs the variable ${unset}; ${remedy}`);
  }
  return text.replace(VARIABLE, (_, name: string, fallback: string) => env[name] || fallback);
}
