import { SETUP_STAGE, type Trial } from '../catalogue/plan.js';
import { count } from '../core/words.js';
import { type Counts, type ExperimentResult, FORMAT_VERSION, type Summary } from '../records/results.js';

type Evidence = Pick<ExperimentResult, 'error' | 'gates' | 'comparison'>;

/** An expectation excuses exactly the failure it names, and fails the experiment once that stops happening. */
export function judgeExperiment(
  { error, gates, comparison }: Evidence,
  { expectation: expected, stages }: Pick<Trial, 'expectation' | 'stages'>,
): Pick<ExperimentResult, 'status' | 'known' | 'reason'> {
  const failing = gates.filter((gate) => !gate.passed);
  if (error) {
    const underTest = stages.find(({ name }) => name === error.stage)?.kind === 'workflow';
    const beforeStart = error.stage === SETUP_STAGE && error.class !== 'exit';
    const inPlace = expected?.stage ? expected.stage === error.stage : underTest || beforeStart;
    return {
      status: 'error',
      known: error.class === expected?.error && inPlace && failing.length === 0 ? expected : undefined,
    };
  }
  const undecided = comparison !== undefined && comparison.verdict !== 'pass' && comparison.verdict !== 'fail';
  if (!expected) return { status: failing.length > 0 ? 'failed' : undecided ? 'inconclusive' : 'passed' };

  const stale = (what: string): string =>
    `${what}, but is listed as a known failure (${expected.because}); update "expect"`;
  if (expected.error) return { status: 'failed', reason: stale(`it no longer ends in the error "${expected.error}"`) };
  const mended = expected.fail?.find(
    (metric) => !(undecided && metric === 'bench.ratio') && !failing.some((gate) => gate.metric === metric),
  );
  if (mended) return { status: 'failed', reason: stale(`${mended} does not fail a gate`) };
  // A metric that has no value is a different fault from the one that is known.
  const allKnown = failing.every((gate) => typeof gate.value === 'number' && expected.fail?.includes(gate.metric));
  if (allKnown && undecided) return { status: 'inconclusive' };
  return { status: 'failed', known: allKnown ? expected : undefined };
}

/** The result of an experiment that has none. */
export function notRun(seed: number, message: string): ExperimentResult {
  const error = { stage: SETUP_STAGE, class: 'interrupted', message } as const;
  return { status: 'error', error, seed, wallSeconds: 0, metrics: {}, gates: [], stages: [] };
}

type Circumstances = Pick<Summary, 'interrupted' | 'warnings' | 'startedAt' | 'wallSeconds' | 'baseline'> & {
  noSkips: boolean;
};

export function summarise(experiments: Summary['experiments'], { noSkips, ...circumstances }: Circumstances): Summary {
  const results = Object.values(experiments);
  const counts: Counts = { passed: 0, failed: 0, error: 0, inconclusive: 0, known: 0, skipped: 0 };
  for (const { status, known } of results) counts[known ? 'known' : status]++;
  const regressions = circumstances.baseline?.regressions.length;
  const verdict = (): Pick<Summary, 'status' | 'reason'> => {
    if (circumstances.interrupted) return { status: 'error', reason: 'interrupted' };
    if (counts.error > 0) return { status: 'error' };
    if (counts.failed > 0) return { status: 'failed' };
    // Only a spare shard has no experiment at all, and the merged run is judged again.
    if (counts.skipped > 0 && counts.skipped === results.length) return { status: 'failed', reason: 'nothing ran' };
    if (counts.skipped > 0 && noSkips) return { status: 'failed', reason: 'skips are not allowed' };
    if (regressions) return { status: 'failed', reason: `${count(regressions, 'regression')} against the baseline` };
    return { status: counts.inconclusive > 0 ? 'inconclusive' : 'passed' };
  };
  return { formatVersion: FORMAT_VERSION, ...verdict(), counts, ...circumstances, experiments };
}
