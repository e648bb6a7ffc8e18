import { QUANTITIES, type QuantityField } from '../formats/quantities.js';
import { type SourceList, writeSourceList } from '../formats/source-list.js';
import type { Control } from './metrics.js';

const FLUX_FACTOR = 1.5;
const ERROR_FACTOR = 10;
const LEAST_FALSE_ROWS = 10;
const FIELDS = Object.values(QUANTITIES).map(({ field }) => field);

type Source = Record<QuantityField, number>;

function scaled(source: Source, factor: number): Source {
  return { ...source, peakFluxJy: source.peakFluxJy * factor, totalFluxJy: source.totalFluxJy * factor };
}

/** On the other side of the sky. */
function falseRows(sources: readonly Source[]): Source[] {
  return Array.from({ length: Math.max(sources.length, LEAST_FALSE_ROWS) }, (_, rank) => {
    const source = sources[rank % sources.length] ?? { raDeg: 0, decDeg: 89 };
    return { ...source, raDeg: (source.raDeg + 180) % 360, decDeg: -source.decDeg };
  });
}

/** Each gets the sources brightest first, so that taking every second one treats all levels of SNR alike. */
const SPOILERS: Record<Control, (sources: Source[], radiusDeg: number) => Source[]> = {
  'drop-rows': (sources) => sources.filter((_, rank) => rank % 2),
  'add-false-rows': (sources) => [...sources, ...falseRows(sources)],
  'shift-positions': (sources, radiusDeg) =>
    sources.map((source) => ({ ...source, decDeg: source.decDeg + ((source.decDeg > 0 ? -1 : 1) * radiusDeg) / 2 })),
  'inflate-errors': (sources) =>
    sources.map((source) => ({
      ...source,
      raErrorDeg: source.raErrorDeg * ERROR_FACTOR,
      decErrorDeg: source.decErrorDeg * ERROR_FACTOR,
    })),
  'scale-up': (sources) => sources.map((source) => scaled(source, FLUX_FACTOR)),
  'scale-down': (sources) => sources.map((source) => scaled(source, 1 / FLUX_FACTOR)),
  'scatter-fluxes': (sources) =>
    sources.map((source, rank) => scaled(source, rank % 2 ? FLUX_FACTOR : 1 / FLUX_FACTOR)),
};

export function writeSpoiled(path: string, list: SourceList, control: Control, radiusDeg: number): void {
  const fields = FIELDS.filter((field) => list[field]);
  const sources = Array.from(
    list.raDeg,
    (_, row) => Object.fromEntries(fields.map((field) => [field, list[field]?.[row]])) as Source,
  )
    .filter(({ raDeg, decDeg }) => Number.isFinite(raDeg + decDeg))
    .sort((a, b) => b.peakFluxJy - a.peakFluxJy || b.totalFluxJy - a.totalFluxJy);
  const spoiled = SPOILERS[control](sources, radiusDeg);
  const columns = fields.map((field) => [field, Float64Array.from(spoiled, (source) => source[field])]);
  writeSourceList(path, { ...list, count: spoiled.length, ...Object.fromEntries(columns) });
}
