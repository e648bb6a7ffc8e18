import { SETUP_STAGE, type Trial } from '../catalogue/plan.js';
import type { Counts, ExperimentResult, Summary } from '../records/results.js';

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

export function judgeRun(
  results: readonly ExperimentResult[],
  { interrupted, noSkips }: { interrupted: boolean; noSkips: boolean },
): Pick<Summary, 'status' | 'reason' | 'counts'> {
  const counts: Counts = { passed: 0, failed: 0, error: 0, inconclusive: 0, known: 0, skipped: 0 };
  for (const { status, known } of results) counts[known ? 'known' : status]++;
  if (interrupted) return { status: 'error', reason: 'interrupted', counts };
  if (counts.error > 0) return { status: 'error', counts };
  if (counts.failed > 0) return { status: 'failed', counts };
  if (counts.skipped === results.length) return { status: 'failed', reason: 'nothing ran', counts };
  if (counts.skipped > 0 && noSkips) return { status: 'failed', reason: 'skips are not allowed', counts };
  return { status: counts.inconclusive > 0 ? 'inconclusive' : 'passed', counts };
}
