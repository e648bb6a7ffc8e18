import { tallyEntries } from '../core/entry.js';
import { count } from '../core/words.js';
import { BUILD_TIER, entryId, MACHINE_TIER, type Night, type TierResult, tierStatus } from '../records/night.js';

const MOST_NAMED = 3;

function nameSome(names: readonly string[]): string {
  return (
    names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '')
  );
}

export function stopsTheNight(tier: TierResult): boolean {
  return Boolean(tier.isGate) && tierStatus(tier) === 'failed';
}

export function judgeNight({ tiers, breakdown }: Night): Pick<Night, 'status' | 'headline'> {
  const say = (status: Night['status'], what: string): Pick<Night, 'status' | 'headline'> => ({
    status,
    headline: `${status.toUpperCase()}: ${what}`,
  });
  if (breakdown) return say('error', breakdown);
  const stop = tiers.find(stopsTheNight);
  if (stop?.name === MACHINE_TIER) return say('error', `the night could not start: ${stop.whole.message}`);
  if (stop?.name === BUILD_TIER) return say('failed', `the build failed: ${stop.whole.message}`);
  const failedIn = ({ entries }: TierResult): string[] =>
    entries.filter(({ status }) => status === 'failed').map(({ name }) => name);
  if (stop)
    return say(
      'failed',
      `the ${stop.name} gate failed: ${[nameSome(failedIn(stop)), stop.whole.message].filter(Boolean).join('; ')}`,
    );

  const judged = tiers.filter(
    ({ name, isReportOnly }) => !isReportOnly && name !== MACHINE_TIER && name !== BUILD_TIER,
  );
  const entries = judged.flatMap((tier) => tier.entries);
  const failed = judged.flatMap((tier) => failedIn(tier).map((name) => entryId(tier.name, name)));
  const unrunEntries = entries.filter(({ status }) => status === 'not run').length;
  const unrunTiers = judged.filter(({ whole }) => whole.status === 'not run').length;
  const { passed, skipped } = tallyEntries(entries);
  const faults = [
    failed.length > 0 && `${failed.length} failed (${nameSome(failed)})`,
    ...judged.map(({ name, whole }) => whole.status === 'failed' && `${name}: ${whole.message}`),
    unrunEntries > 0 && `${count(unrunEntries, 'entry', 'entries')} did not run`,
    unrunTiers > 0 && `${count(unrunTiers, 'tier')} did not run`,
    judged.every(({ whole }) => whole.status === 'skipped') && 'no tier that counts ran',
  ].filter(Boolean);
  const tally = `${passed} passed${skipped > 0 ? `, ${skipped} skipped or known` : ''}`;
  const idle = judged.filter(({ whole }) => whole.status === 'skipped').map(({ name }) => name);
  return say(
    faults.length > 0 ? 'failed' : 'passed',
    [...faults, tally, ...(idle.length > 0 ? [`skipped ${nameSome(idle)}`] : [])].join('; '),
  );
}
