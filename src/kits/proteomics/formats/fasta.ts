import { writeFileSync } from 'node:fs';
import { InputError } from '../../../core/errors.js';
import { readWholeText } from '../../../io/chunks.js';

export interface Protein {
  /** The first word of its header line, which is what engines report. */
  id: string;
  /** The rest of that line. */
  description: string;
  sequence: string;
}

export function parseFasta(text: string, place: string): Protein[] {
  const [before, ...entries] = text.replace(/^[;#].*\n?/gm, '').split(/^[ \t]*>/m);
  if (before.trim() || entries.length === 0)
    throw new InputError(`${place}: this is not FASTA, which starts with a line such as ">sp|P02769|ALBU_BOVIN"`);
  return entries.map((entry) => {
    const [, id, description, residues] = /^[ \t]*(\S*)(.*)([\s\S]*)/.exec(entry) ?? [];
    // A star ends a translated sequence.
    const sequence = residues.replace(/\s+/g, '').toUpperCase().replace(/\*$/, '');
    const stray = /[^A-Z*-]/.exec(sequence)?.[0];
    if (!id || !sequence || stray) {
      const flaw = !id ? 'has no name' : stray ? `has "${stray}" in its sequence` : 'has no sequence';
      throw new InputError(`${place}: the entry ">${id.slice(0, 80)}" ${flaw}`);
    }
    return { id, description: description.trim(), sequence };
  });
}

export async function readFasta(path: string): Promise<Protein[]> {
  return parseFasta(await readWholeText(path), path);
}

export function writeFasta(path: string, proteins: readonly Protein[]): void {
  const entries = proteins.map(
    ({ id, description, sequence }) => `>${`${id} ${description}`.trim()}\n${sequence.replace(/.{1,60}/g, '$&\n')}`,
  );
  writeFileSync(path, entries.join(''));
}
