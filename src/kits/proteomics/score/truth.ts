// A search against what a simulation put into its spectra.
import { listPaths, singlePath } from '../../../core/artifact.js';
import type { Context, Products } from '../../../core/component.js';
import { InputError } from '../../../core/errors.js';
import { measured } from '../../../core/metric.js';
import type { Psm } from '../formats/psms.js';
import { readTrueSpectra } from '../formats/truth-tables.js';
import type { Acceptance } from '../parameters.js';
import { fdpFigure } from './figures.js';
import { acceptedPeptides, acceptedPsms, loadSearch } from './q-values.js';
import { spoilPsms } from './spoil.js';

const NONE_ACCEPTED = 'nothing is accepted at this q-value';
const NO_SCANS = 'the table does not say which scan each match is of';

export async function run(parameters: Acceptance, context: Context): Promise<Products> {
  const spectra = await readTrueSpectra(singlePath(context.truth, 'psms'));
  const search = await loadSearch(parameters, context);
  const placeOf = ({ run, scan }: Pick<Psm, 'run' | 'scan'>): string => `scan ${scan} of ${run}`;
  const truePeptideAt = new Map(spectra.map((spectrum) => [placeOf(spectrum), spectrum.peptide]));
  const findable = spectra.filter(({ protein }) => protein);
  const present = new Set(spectra.map(({ peptide }) => peptide));
  const findablePeptides = new Set(findable.map(({ peptide }) => peptide));
  const hasScans = search.targets.every(({ scan }) => !Number.isNaN(scan));
  const stray = hasScans && search.targets.find((psm) => !truePeptideAt.has(placeOf(psm)));
  if (stray)
    throw new InputError(
      `${listPaths(context.inputs.psms)[0]}: ${placeOf(stray)} is no MS2 spectrum of this truth; keep the runs' names and scan numbers`,
    );

  const isRightPsm = (psm: Psm): boolean => truePeptideAt.get(placeOf(psm)) === psm.peptide;
  const rightPsms = new Set(search.targets.filter(isRightPsm));
  const falseShare = (accepted: Psm[], isRight: (psm: Psm) => boolean): number =>
    accepted.filter((psm) => !isRight(psm)).length / accepted.length;
  const psmFdp = (q: number): number =>
    hasScans ? falseShare(acceptedPsms(search, q), (psm) => rightPsms.has(psm)) : Number.NaN;
  const peptideFdp = (q: number): number =>
    falseShare(acceptedPeptides(search, q), ({ peptide }) => present.has(peptide));

  const { q } = parameters;
  const [psms, peptides] = [acceptedPsms(search, q), acceptedPeptides(search, q)];
  const identified = new Set(psms.filter((psm) => rightPsms.has(psm)).map(placeOf));
  const psmRecall = findable.filter((spectrum) => identified.has(placeOf(spectrum))).length / findable.length;
  return {
    metrics: {
      accepted_psms: psms.length,
      psm_fdp: measured(psmFdp(q), hasScans ? NONE_ACCEPTED : NO_SCANS),
      psm_recall: hasScans ? measured(psmRecall) : { unavailable: NO_SCANS },
      accepted_peptides: peptides.length,
      peptide_fdp: measured(peptideFdp(q), NONE_ACCEPTED),
      peptide_recall: measured(
        peptides.filter(({ peptide }) => findablePeptides.has(peptide)).length / findablePeptides.size,
      ),
    },
    totals: { psm_recall: findable.length, peptide_recall: findablePeptides.size },
    figures: context.wantsFigures
      ? [
          fdpFigure(
            'True against claimed false discoveries',
            'Above the claimed line, the engine is too confident.',
            q,
            {
              matches: psmFdp,
              peptides: peptideFdp,
            },
          ),
        ]
      : undefined,
  };
}

export async function spoil(control: string, parameters: Acceptance, context: Context): Promise<string> {
  return spoilPsms(control, (await loadSearch(parameters, context)).targets, context);
}
