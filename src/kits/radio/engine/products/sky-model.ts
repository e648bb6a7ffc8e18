// The text that LOFAR's makesourcedb, DP3 and LSMTool read: a patch for each source, and a row for each Gaussian.
import { toSkyModelPosition } from '../../formats/angles.js';
import type { Column } from '../../formats/fits-table.js';
import { namedRows, startText } from '../../formats/text-tables.js';
import type { CatalogueSink } from './catalogues.js';
import { GAUSSIAN_COLUMNS } from './columns.js';

function position(value: (name: string) => number): string[] {
  return toSkyModelPosition(value('RA'), value('DEC'));
}

/** Without a frequency there is no spectrum. With one, a source that has no measured index is flat. */
export function skyModel(
  path: string,
  sourceColumns: readonly Column[],
  frequencyHz: number | undefined,
): CatalogueSink {
  const spectrum = frequencyHz ? `, ReferenceFrequency='${frequencyHz}', SpectralIndex='[]'` : '';
  const write = startText(path, [
    `FORMAT = Name, Type, Patch, Ra, Dec, I, MajorAxis, MinorAxis, Orientation${spectrum}`,
  ]);
  return {
    append(sourceRows, gaussianRows) {
      const sources = new Map(namedRows(sourceRows, sourceColumns).map((value) => [value('Source_id'), value]));
      write([...sources].map(([id, value]) => [' ', ' ', `source_${id}`, ...position(value)].join(', ')));
      write(
        namedRows(gaussianRows, GAUSSIAN_COLUMNS).map((value) => {
          const source = sources.get(value('Source_id'));
          return [
            `gaussian_${value('Gaus_id')}`,
            value('DC_Maj') > 0 ? 'GAUSSIAN' : 'POINT',
            `source_${value('Source_id')}`,
            ...position(value),
            value('Total_flux'),
            3600 * value('DC_Maj'),
            3600 * value('DC_Min'),
            value('DC_PA'),
            ...(frequencyHz ? [source?.('Freq_mean') || frequencyHz, `[${source?.('Spec_Indx') || 0}]`] : []),
          ].join(', ');
        }),
      );
    },
    finish() {},
  };
}
