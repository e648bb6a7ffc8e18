import type { SourceList } from '../formats/source-list.js';
import { csvTable } from '../formats/text-tables.js';
import type { Control } from './metrics.js';

const FLUX_FACTOR = 1.5;

type Source = [raDeg: number, decDeg: number, ...fluxesJy: number[]];

function scaled([ra, dec, ...fluxes]: Source, factor: number): Source {
  return [ra, dec, ...fluxes.map((flux) => flux * factor)];
}

/** Each gets the sources brightest first, so that taking every second one treats all levels of SNR alike. */
const SPOILERS: Record<Control, (sources: Source[], radiusDeg: number) => Source[]> = {
  'drop-rows': (sources) => sources.filter((_, rank) => rank % 2),
  'add-false-rows': (sources) => [
    ...sources,
    ...sources.map(([ra, dec, ...fluxes]): Source => [(ra + 180) % 360, -dec, ...fluxes]),
  ],
  'shift-positions': (sources, radiusDeg) =>
    sources.map(([ra, dec, ...fluxes]) => [ra, dec + ((dec > 0 ? -1 : 1) * radiusDeg) / 2, ...fluxes]),
  'scale-up': (sources) => sources.map((source) => scaled(source, FLUX_FACTOR)),
  'scale-down': (sources) => sources.map((source) => scaled(source, 1 / FLUX_FACTOR)),
  'scatter-fluxes': (sources) =>
    sources.map((source, rank) => scaled(source, rank % 2 ? FLUX_FACTOR : 1 / FLUX_FACTOR)),
};

export function writeSpoiled(path: string, list: SourceList, control: Control, radiusDeg: number): void {
  const fluxes = Object.entries({ Peak_flux: list.peakFluxJy, Total_flux: list.totalFluxJy }).flatMap(
    ([name, values]) => (values ? { name, values } : []),
  );
  const sources = Array.from(
    list.raDeg,
    (ra, row): Source => [ra, list.decDeg[row], ...fluxes.map(({ values }) => values[row])],
  )
    .filter(([ra, dec]) => Number.isFinite(ra + dec))
    .sort((a, b) => b[2] - a[2]);
  const columns = ['RA', 'DEC', ...fluxes.map(({ name }) => name)].map((name) => ({ name, format: 'D' as const }));
  csvTable(path, columns).append(Float64Array.from(SPOILERS[control](sources, radiusDeg).flat()));
}
