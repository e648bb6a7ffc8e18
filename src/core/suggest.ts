import { distance } from 'fastest-levenshtein';

const MOST_NAMES_LISTED = 16;

/** The end of an "unknown name" message: the likely intended name, or else the choices. */
export function suggest(name: string, known: Iterable<string>): string {
  const choices = [...new Set(known)];
  let best: string | undefined;
  let bestEdits = Math.max(2, name.length / 3) + 0.5;
  for (const choice of choices) {
    const [typed, offered] = [name.toLowerCase(), choice.toLowerCase()];
    const abbreviates = typed.length > 2 && (offered.startsWith(typed) || offered.endsWith(typed));
    const edits = Math.min(distance(typed, offered), abbreviates ? 2 : Number.POSITIVE_INFINITY);
    if (edits < bestEdits && edits < name.length) [best, bestEdits] = [choice, edits];
  }
  if (best !== undefined) return `; did you mean "${best}"?`;
  return choices.length > 0 && choices.length <= MOST_NAMES_LISTED ? `; choose from ${choices.join(', ')}` : '';
}
