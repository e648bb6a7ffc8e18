// Loads a user's module of components, in TypeScript or JavaScript.
import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { createJiti } from 'jiti';
import * as z from 'zod';
import { type Component, KINDS } from '../core/component.js';
import { InputError } from '../core/errors.js';
import { validate } from '../core/validate.js';
import { packageFile } from '../io/files.js';
import { hashText } from '../io/hash.js';

const IMPORT = /\b(?:from|import|require)\s*\(?\s*['"]([^'"\n]+)['"]/g;

const callable = z.custom((value) => typeof value === 'function', 'expected a function');
const declaration = z.looseObject({
  name: z.string().regex(/^[\w.@-]+(\/[\w.-]+)*$/, 'use letters, digits, "_", "-" and "/"'),
  summary: z.string(),
  kinds: z.array(z.enum(KINDS)).min(1),
  parameters: z.custom((value) => value instanceof z.ZodObject, 'expected a z.strictObject({...}) of zod 4'),
  contract: callable,
  load: callable,
});

// These are always ours, so a plug-in works beside a global install, with no node_modules of its own.
const OURS = { truthgate: 'dist/index.js', 'truthgate/radio': 'dist/radio.js', zod: 'dist/zod.js' };
const virtualModules: Record<string, unknown> = {};
const jiti = createJiti(packageFile('package.json'), { virtualModules, interopDefault: false });

/** The file that a relative path or a package's name stands for, as seen from `importer`. */
export function resolveModule(specifier: string, importer: string): string | undefined {
  const url = isBuiltin(specifier)
    ? undefined
    : jiti.esmResolve(specifier, { parentURL: pathToFileURL(importer), try: true });
  return url?.startsWith('file:') ? fileURLToPath(url) : undefined;
}

/** The text of a module and of all it imports, by path. Of another installed package, only the entry file counts. */
function readModules(entry: string): { texts: Map<string, string>; ours: Set<keyof typeof OURS> } {
  const texts = new Map<string, string>();
  const ours = new Set<keyof typeof OURS>();
  const visit = (path: string, follow: boolean): void => {
    if (texts.has(path)) return;
    const text = readFileSync(path, 'utf8');
    texts.set(path, text);
    for (const [, specifier] of follow ? text.matchAll(IMPORT) : []) {
      const imported = Object.hasOwn(OURS, specifier)
        ? void ours.add(specifier as keyof typeof OURS)
        : resolveModule(specifier, path);
      if (imported) visit(imported, specifier.startsWith('.') || !imported.includes('node_modules'));
    }
  };
  visit(entry, true);
  return { texts, ours };
}

export function hashPlugin(path: string): string {
  return hashText(
    JSON.stringify(Array.from(readModules(path).texts, ([file, text]) => [relative(dirname(path), file), text])),
  );
}

/** Every component that the module exports, singly or in a list. */
export async function loadPlugin(path: string): Promise<Component[]> {
  for (const name of readModules(path).ours)
    virtualModules[name] ??= await import(pathToFileURL(packageFile(OURS[name])).href);
  const exported = new Set(Object.values(await jiti.import<object>(path)).flat());
  const components = [...exported].filter((value) => value && typeof value === 'object' && 'kinds' in value);
  if (components.length === 0) throw new InputError('it exports no component; export what defineComponent returns');
  for (const component of components) {
    const { flaws } = validate(declaration, component);
    if (flaws) throw new InputError(`its component ${component.name ?? 'without a name'}: ${flaws[0].message}`);
  }
  return components;
}
