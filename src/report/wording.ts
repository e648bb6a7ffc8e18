import { describeCheck, formatValue } from '../core/gate.js';
import type { ExperimentResult, Summary } from '../records/results.js';
import { comparisonLine } from './comparison.js';

export function formatSeconds(seconds: number): string {
  if (seconds < 60) return `${formatValue(seconds)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 72 * 60) return `${Math.floor(minutes / 1440)} days`;
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function statusWord({ status, known }: ExperimentResult): string {
  return known ? 'known' : status;
}

/** Why an experiment did not simply pass, a line for each cause. */
export function causes({ error, gates, reason, known, comparison, stages }: ExperimentResult): string[] {
  return [
    ...(known ? [`known failure (${known.because})`] : []),
    ...(error ? [`${error.stage}: ${error.message} [${error.class}]`] : []),
    ...gates.filter((gate) => !gate.passed).map(describeCheck),
    ...(comparison && comparison.verdict !== 'pass' ? [`bench: ${comparisonLine(comparison)}`] : []),
    ...(reason ? [reason] : []),
    ...stages.flatMap(({ name, refusal }) =>
      refusal ? `${name} refused, so its optional scorers were left out: ${refusal}` : [],
    ),
  ];
}

/** Such as `FAILED: 3 passed, 1 failed, 2 skipped in 4.1 s`. */
export function verdictLine({ status, counts, reason, wallSeconds }: Omit<Summary, 'experiments'>): string {
  const tally = [
    `${counts.passed} passed`,
    `${counts.failed} failed`,
    counts.error > 0 && `${counts.error} ${counts.error === 1 ? 'error' : 'errors'}`,
    counts.inconclusive > 0 && `${counts.inconclusive} inconclusive`,
    counts.known > 0 && `${counts.known} known`,
    `${counts.skipped} skipped`,
  ];
  return `${status.toUpperCase()}: ${tally.filter(Boolean).join(', ')} in ${formatSeconds(wallSeconds)}${reason ? ` (${reason})` : ''}`;
}
