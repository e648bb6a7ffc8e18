import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

/** The paths that a name or a glob stands for, sorted. A file whose own name looks like a glob is taken as it is. */
export async function match(pattern: string, folder: string): Promise<string[]> {
  const literal = resolve(folder, pattern);
  if (existsSync(literal)) return [literal];
  const { glob } = await import('tinyglobby');
  const found = await glob(pattern, {
    cwd: folder,
    absolute: true,
    onlyFiles: pattern.includes('**'),
    expandDirectories: false,
  });
  return found.map((path) => resolve(path)).sort();
}
