// ProteoBench's quantification modules, as of its version 0.18.4.
import type { Design } from '../formats/quant.js';
import type { Runs } from '../formats/runs.js';

export interface Module extends Design {
  /** Adds the metrics of yeast and E. coli spiked into human plasma. */
  isPlasma?: boolean;
}

/** `names` gives a run's name and then its aliases. */
function runsOf(names: (condition: string, replicate: number) => string[], replicates = 3): Runs {
  const [a, b] = ['A', 'B'].map((condition) =>
    Array.from({ length: replicates }, (_, index) => {
      const [name, ...aliases] = names(condition, index + 1);
      return { name, aliases };
    }),
  );
  return [a, b];
}

const alpha = (condition: string, replicate: number): string => `Condition_${condition}_Sample_Alpha_0${replicate}`;
const repeats = (prefix: string): Runs =>
  runsOf((condition, replicate) => [`${prefix}_50ng_Condition_${condition}_REP${replicate}`]);

const MIXED = { level: 'ion', ratios: { HUMAN: 1, YEAST: 2, ECOLI: 0.25 } } as const;
const BY_MS1 = { 'DIA-NN': 'Ms1.Normalised' };
const BY_FRAGMENT_GROUP = { Spectronaut: 'FG.Quantity' };
const Q_EXACTIVE = runsOf((condition, replicate) => [
  `LFQ_Orbitrap_DDA_${alpha(condition, replicate)}`,
  `Sample ${replicate + (condition === 'A' ? 0 : 3)}`,
]);
const PASEF_NUMBERS: Record<string, number> = { A: 11_488, B: 11_490 };

export const MODULES = {
  'dda-ion-qexactive': { ...MIXED, runs: Q_EXACTIVE, intensityColumns: BY_MS1 },
  'dda-ion-astral': { ...MIXED, runs: repeats('LFQ_Astral_DDA_15min'), intensityColumns: BY_MS1 },
  'dda-peptidoform': { ...MIXED, runs: Q_EXACTIVE, intensityColumns: BY_MS1, level: 'peptidoform' },
  'dia-ion-aif': { ...MIXED, runs: runsOf((...run) => [`LFQ_Orbitrap_AIF_${alpha(...run)}`]) },
  'dia-ion-astral': { ...MIXED, runs: repeats('LFQ_Astral_DIA_15min'), intensityColumns: BY_FRAGMENT_GROUP },
  'dia-ion-diapasef': {
    ...MIXED,
    runs: runsOf((condition, replicate) => [
      `ttSCP_diaPASEF_${alpha(condition, replicate)}_${PASEF_NUMBERS[condition] + 6 * replicate}`,
      `LFQ_ttSCP_diaPASEF_${alpha(condition, replicate)}`,
    ]),
  },
  'dia-ion-zenotof': {
    ...MIXED,
    runs: repeats('LFQ_ZenoTOF8600_ZenoSWATH_85VW_15min_Nano'),
    intensityColumns: BY_FRAGMENT_GROUP,
  },
  'dia-ion-lowinput': {
    level: 'ion',
    ratios: { HUMAN: 1.2, YEAST: 0.2 },
    runs: runsOf((condition, replicate) => [
      `20231123_DIA_240k_20Th_40ms_FAIMSCV-48_gas3p8_${condition === 'A' ? '240pg_10pg' : '200pg_50pg'}_H_Y_r${replicate}`,
    ]),
  },
  'dia-ion-plasma': {
    level: 'ion',
    ratios: { HUMAN: 1, YEAST: 1 / 3, ECOLI: 2 },
    runs: runsOf(
      (condition, replicate) => [
        `${condition}9_G_DIA_nLC_tTOF_R${replicate}`,
        `LFQ_Plasma_${alpha(condition, replicate)}`,
      ],
      6,
    ),
    intensityColumns: { ...BY_FRAGMENT_GROUP, 'DIA-NN': 'Precursor.Quantity' },
    isPlasma: true,
  },
} satisfies Record<string, Module>;

export type ModuleName = keyof typeof MODULES;

export const PUBLISHED_MAPPER = {
  url: 'https://raw.githubusercontent.com/Proteobench/ProteoBench/v0.18.4/proteobench/io/parsing/io_parse_settings/mapper.csv',
  sha256: '032034e2f9bea3fc41290c7461417280b1d37cec41ee8ef9a44c250781a4b997',
};
