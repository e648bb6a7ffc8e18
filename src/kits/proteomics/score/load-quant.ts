// Reads a quantification table, and finds a mapping from accessions to species if it needs one.
import { singlePath } from '../../../core/artifact.js';
import type { Context } from '../../../core/component.js';
import { InputError, StageError } from '../../../core/errors.js';
import { withTemporaryFolder } from '../../../io/folders.js';
import { type Design, MappingNeeded, type Quant, readQuant } from '../formats/quant.js';
import { openQuant } from '../formats/quant-layout.js';
import { type Mapping, mappingOfFasta, readMapper, SPECIES_BITS } from '../formats/species.js';
import { PUBLISHED_MAPPER } from './modules.js';

const REMEDY = 'give --mapper or --fasta (in a catalogue, the role mapper or fasta, or "published_mapper: true")';

async function givenMapping({ inputs }: Context): Promise<Mapping | undefined> {
  if (inputs.mapper) return readMapper(singlePath(inputs, 'mapper'));
  return inputs.fasta ? mappingOfFasta(singlePath(inputs, 'fasta')) : undefined;
}

async function publishedMapping(path: string, { download }: Context): Promise<Mapping> {
  try {
    return await withTemporaryFolder(async (folder) => readMapper(await download(PUBLISHED_MAPPER, { folder })));
  } catch (error) {
    if (!(error instanceof StageError)) throw error;
    const cause = error.message.startsWith('http')
      ? `, and ProteoBench's mapper is not to be had: ${error.message}`
      : '';
    throw new InputError(`${path}: its proteins are accessions without species; ${REMEDY}${cause}`, { cause: error });
  }
}

function hasSpecies(quant: Quant | undefined): boolean {
  return quant?.flags.some((flags) => flags & SPECIES_BITS) ?? false;
}

export function absentSpecies({ flags }: Quant, { ratios }: Design): string[] {
  const present = flags.reduce((all, each) => all | each, 0);
  return Object.keys(ratios).filter((_, index) => !(present & (1 << index)));
}

/** The scores would be those of the other species alone. */
function refuseUnmapped(path: string, quant: Quant, design: Design, mapping: Mapping): void {
  if (quant.flags.subarray(0, quant.features.size).every((flags) => flags & SPECIES_BITS)) return;
  const names = [...mapping.values()];
  const lacking = absentSpecies(quant, design).find((species) => !names.some((name) => name.includes(`_${species}`)));
  if (lacking)
    throw new InputError(
      `${path}: some of its proteins get no species, and the mapping has none of ${lacking}; ${REMEDY}`,
    );
}

export async function loadQuant(design: Design, context: Context, publishedMapper?: boolean): Promise<Quant> {
  const path = singlePath(context.inputs, 'quant');
  const opened = await openQuant(path, design);
  const isBare = Boolean(opened.format.bareAccessions);
  let mapping = isBare && context.inputs.mapper ? await givenMapping(context) : undefined;
  let quant =
    (await readQuant(opened, design, mapping).catch((error) => {
      if (!(error instanceof MappingNeeded)) throw error;
    })) ?? undefined;
  if (!hasSpecies(quant) && !mapping) {
    mapping = publishedMapper ? undefined : await givenMapping(context);
    if (!mapping && (publishedMapper ?? !quant)) mapping = await publishedMapping(path, context);
    if (mapping) quant = await readQuant(opened, design, mapping);
  }
  if (quant && hasSpecies(quant)) {
    if (mapping) refuseUnmapped(path, quant, design, mapping);
    return quant;
  }
  if (quant?.features.size === 0)
    throw new StageError(
      'empty',
      `${path}: it has no row with an intensity, other than of contaminants or several species`,
    );
  const endings = Object.keys(design.ratios)
    .map((name) => `_${name}`)
    .join(', ');
  throw new InputError(
    `${path}: no row has a protein with one of ${endings} in its name${mapping ? ', even after mapping' : `; ${REMEDY}`}`,
  );
}
