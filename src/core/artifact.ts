import { InputError } from './errors.js';

/** A file, a folder, or a list of them keyed by name. */
export type Paths = string | Record<string, string>;

/** Something a stage made. The runner passes it along and never opens it but to hash it. */
export interface Artifact {
  role: string;
  /** The native format, as the file's extension names it. */
  format: string;
  sha256: string;
  paths: Paths;
  truth: boolean;
}

export function listPaths(paths: Paths): string[] {
  return typeof paths === 'string' ? [paths] : Object.values(paths);
}

/** The path of a role that a component can only read one of. */
export function singlePath(byRole: Record<string, Paths>, role: string): string {
  const paths = listPaths(byRole[role] ?? {});
  if (paths.length !== 1) {
    throw new InputError(`the role "${role}" must be one file, but holds ${paths.length}: ${paths.join(', ')}`);
  }
  return paths[0];
}

export function mapPaths(paths: Paths, change: (path: string) => string): Paths {
  if (typeof paths === 'string') return change(paths);
  return Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, change(path)]));
}
