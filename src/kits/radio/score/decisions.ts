// What each of two masks decides for a component, and the truth-based gate's metrics from that.
import { writeFileSync } from 'node:fs';
import { csvFormat, csvParse } from 'd3-dsv';
import { InputError } from '../../../core/errors.js';
import { groupBy } from '../../../core/group.js';
import { readText } from '../../../io/files.js';
import { injectedBins, type Levels } from './agreement-declarations.js';
import type { Pixel } from './populations.js';
import type { Scores } from './scores.js';

const COMPARED_FROM_SNR = 6;
const COMPLETE_FROM_SNR = 10;
const NO_CENTRES = 'the reference keeps no real component, or has no catalogue';
const COLUMNS = ['population', 'x', 'y', 'ours', 'theirs', 'real', 'snr', 'strata'] as const;

export interface Decision extends Pixel {
  population: string;
  /** The island that holds it in each mask, or 0. */
  ours: number;
  theirs: number;
  real: boolean;
  /** Of a true source. */
  snr?: number;
  strata: string[];
}

export function writeDecisions(path: string, decisions: readonly Decision[]): string {
  writeFileSync(
    path,
    `${csvFormat(
      decisions.map((decision) => ({ ...decision, strata: decision.strata.join(' ') })),
      COLUMNS,
    )}\n`,
  );
  return path;
}

export function readDecisions(path: string): Decision[] {
  const rows = csvParse(readText(path));
  if (rows.columns.join() !== COLUMNS.join()) throw new InputError(`${path}: radio/agreement did not write this`);
  return rows.map(({ population, x, y, ours, theirs, real, snr, strata }) => ({
    population,
    x: Number(x),
    y: Number(y),
    ours: Number(ours),
    theirs: Number(theirs),
    real: real === 'true',
    snr: Number(snr),
    strata: strata.split(' '),
  }));
}

export function agrees({ ours, theirs }: Decision): boolean {
  return ours > 0 === theirs > 0;
}

function scoreLosses(
  scores: Scores,
  fitted: readonly Decision[],

  strata: readonly string[],
): void {
  const kept = fitted.filter((component) => component.theirs && component.real);
  const lostOf = (name: string, some: readonly Decision[]): number =>
    scores.count(name, some, ({ ours }) => !ours, 'the reference keeps no such real component, or has no catalogue');
  lostOf('real_lost', kept);
  const shares = strata.map((stratum) =>
    lostOf(
      `real_lost_${stratum}`,
      kept.filter((component) => component.strata.includes(stratum)),
    ),
  );
  scores.set('real_lost_worst', Math.max(...shares.filter(Number.isFinite)), NO_CENTRES);
  const disputed = groupBy(
    fitted.filter((component) => !agrees(component)),
    (component) => `${component.ours ? 'added' : 'dropped'}_${component.real ? 'real' : 'doubtful'}`,
  );
  for (const name of ['dropped_real', 'dropped_doubtful', 'added_real', 'added_doubtful'])
    scores.set(name, fitted.length > 0 ? (disputed.get(name)?.length ?? 0) : { unavailable: NO_CENTRES });
}

function scoreInjected(scores: Scores, injected: readonly Decision[], levels: Levels): void {
  const keptOf = (suffix: string, least: number, below: number): number => {
    const some = injected.filter(({ snr = Number.NaN }) => snr >= least && snr < below);
    const none = 'no true source has such an SNR';
    return (
      scores.count(`reference_kept_${suffix}`, some, ({ theirs }) => theirs, none) -
      scores.count(`kept_${suffix}`, some, ({ ours }) => ours, none)
    );
  };
  const shortfalls = injectedBins(levels).flatMap(({ least, below }) => {
    const shortfall = keptOf(`snr${least}`, least, below);
    return least >= COMPARED_FROM_SNR && Number.isFinite(shortfall) ? shortfall : [];
  });
  scores.set('kept_shortfall', Math.max(...shortfalls), `no true source has an SNR from ${COMPARED_FROM_SNR}`);
  keptOf('from_snr10', COMPLETE_FROM_SNR, Infinity);
}

export function scoreGate(
  scores: Scores,
  decisions: readonly Decision[],
  strata: readonly string[],
  levels: Levels,
): void {
  const byPopulation = groupBy(decisions, ({ population }) => population);
  scoreLosses(scores, byPopulation.get('fitted') ?? [], strata);
  scoreInjected(scores, byPopulation.get('injected') ?? [], levels);
}
