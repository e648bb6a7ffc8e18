import type { Products } from '../../../core/component.js';
import { type Entry, isFault, tallyEntries } from '../../../core/entry.js';
import { check } from '../../../core/gate.js';

const MOST_NAMED = 10;

/** The counts, with floors of their own: no test may fail, and one must pass. */
export function judgeTests(
  entries: readonly Entry[],
  declaredAt: string,
): Required<Pick<Products, 'metrics' | 'checks'>> {
  const tally = tallyEntries(entries);
  const faults = entries.filter(isFault).map(({ name, message }) => (message ? `${name}: ${message}` : name));
  const named = [...faults.slice(0, MOST_NAMED), ...(faults.length > MOST_NAMED ? ['and more'] : [])].join('; ');
  return {
    metrics: { ...tally },
    checks: [
      check(
        { metric: 'failed', sense: 'max', floor: 0, because: named || 'no test may fail', declaredAt },
        tally.failed,
      ),
      check(
        {
          metric: 'passed',
          sense: 'min',
          floor: 1 + entries.filter(({ isFixture, status }) => isFixture && status === 'passed').length,
          because: 'a suite in which nothing ran does not pass',
          declaredAt,
        },
        tally.passed,
      ),
    ],
  };
}
