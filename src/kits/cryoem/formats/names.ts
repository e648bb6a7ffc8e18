// Which true micrograph a result is of. Packages keep a movie's name, and add to both its ends.
import { basename } from 'node:path';
import { InputError } from '../../../core/errors.js';

/** Without folders and extensions. */
export function stemOf(path: string): string {
  return basename(path.replaceAll('\\', '/')).replace(/(\.(mrcs?|tiff?|eer|star|txt|box|gz))+$/i, '');
}

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

/** Gives the longest true name whose words a file's name holds in a row, or else its folder's. */
export function nameFinder(trueNames: readonly string[]): (path: string) => string {
  const byWords = new Map(trueNames.map((name) => [wordsOf(name).join(' '), name]));
  if (byWords.size < trueNames.length) throw new InputError('two micrographs of the truth have the same name');
  const known = new Map<string, string>();
  const search = (path: string): string => {
    for (const part of path.split(/[\\/]/).reverse().slice(0, 2)) {
      const words = wordsOf(part);
      for (let length = words.length; length > 0; length--)
        for (let first = 0; first + length <= words.length; first++) {
          const name = byWords.get(words.slice(first, first + length).join(' '));
          if (name) return name;
        }
    }
    throw new InputError(
      `"${path}" is named after no micrograph of the truth, such as "${trueNames[0]}"; keep the movies' names`,
    );
  };
  return (path) => known.get(path) ?? (known.set(path, search(path)).get(path) as string);
}
