// A night's `summary.md`.
import { groupBy } from '../core/group.js';
import { entryId, type Night, type NightEntry, type TierResult, tierStatus } from '../records/night.js';
import { trendSections } from './history.js';
import { formatList, gateRow, logExcerpt, plain, table } from './markdown.js';
import { formatSeconds } from './wording.js';

/** A suite may have thousands of entries; `night.json` and the history have them all. */
const MOST_TIMES = 200;
const MOST_FAILURES = 100;

type Placed = NightEntry & { id: string; isReportOnly?: boolean };

function timeOf({ seconds }: NightEntry): string {
  return seconds === undefined ? '' : formatSeconds(seconds);
}

export function tierRow(tier: TierResult): string[] {
  const { name, whole, entries, isReportOnly } = tier;
  const tally = Array.from(
    groupBy(entries, ({ status }) => status),
    ([status, { length }]) => `${length} ${status}`,
  );
  return [
    name,
    tierStatus(tier) + (isReportOnly ? ' (report only)' : ''),
    timeOf(whole),
    [tally.join(', '), whole.message].filter(Boolean).join('; '),
  ];
}

function section(heading: string, items: readonly unknown[], ...blocks: string[]): string[] {
  return items.length > 0 ? [`## ${heading}`, ...blocks] : [];
}

function failure({ id, message, log, logTail, isReportOnly }: Placed): string[] {
  return [
    `### ${plain(id)}${isReportOnly ? ' (report only)' : ''}`,
    ...(message ? [plain(message)] : []),
    ...logExcerpt(log, logTail),
  ];
}

export function nightFacts(night: Night): Record<string, string> {
  const { commit, host, tools } = night;
  return {
    Repository: night.repository,
    Commit: commit ?? 'unknown',
    Host: `${host.name}: ${host.cores} cores of ${host.cpu}, ${host.platform} ${host.release}`,
    truthgate: `${tools.truthgate} on Node ${tools.node}`,
    ...night.versions,
    ...Object.fromEntries(night.buildCommands.map((command, index) => [`Build step ${index + 1}`, command])),
    ...night.buildOptions,
  };
}

export function nightWarnings({ warnings, deliveries }: Night): string[] {
  return [
    ...warnings,
    ...deliveries.flatMap(({ channel, error }) => (error ? `the notification by ${channel} failed: ${error}` : [])),
  ];
}

export function formatNight(night: Night): string {
  const { headline, project, branch, commit, subject, startedAt, wallSeconds, host, tiers, trends } = night;
  const place = ({ name, isReportOnly }: TierResult, entry: NightEntry): Placed => ({
    ...entry,
    id: entryId(name, entry.name),
    isReportOnly,
  });
  const entries = tiers.flatMap((tier) => tier.entries.map((entry) => place(tier, entry)));
  const all = tiers.flatMap((tier) => [tier.whole, ...tier.entries].map((entry) => place(tier, entry)));
  const having = (status: string): Placed[] => all.filter((entry) => entry.status === status);
  const listed = (some: Placed[]): string =>
    formatList(some.map(({ id, message }) => (message ? `${id}: ${message}` : id)));
  const [failed, unrun, skipped] = [having('failed'), having('not run'), [...having('skipped'), ...having('known')]];
  const gates = all.flatMap(({ id, checks = [] }) => checks.map((check) => gateRow(id, check)));
  const slowest = entries
    .filter(({ seconds }) => seconds !== undefined)
    .sort((a, b) => Number(b.seconds) - Number(a.seconds));
  const files = tiers.flatMap((tier) => tier.files ?? []);
  const blocks = [
    `# ${plain(headline)}`,
    plain(
      `${project}, ${branch ?? 'the default branch'}${commit ? ` at ${commit.slice(0, 10)} (${subject})` : ''}, on ${host.name}. It started at ${startedAt} and ran for ${formatSeconds(wallSeconds)}.`,
    ),
    ...nightWarnings(night).map((warning) => `Warning: ${plain(warning)}.`),
    ...(trends ? trendSections(trends) : []).flatMap(({ heading, lines }) => [`## ${heading}`, formatList(lines)]),
    '## Tiers',
    table(['Tier', 'Status', 'Time', 'Entries'], tiers.map(tierRow)),
    ...section(
      'Failures',
      failed,
      ...failed.slice(0, MOST_FAILURES).flatMap(failure),
      ...(failed.length > MOST_FAILURES ? ['### More', listed(failed.slice(MOST_FAILURES))] : []),
    ),
    ...section('Not run', unrun, listed(unrun)),
    ...section('Skipped, and known failures', skipped, listed(skipped)),
    ...section(
      'Metrics against floors',
      gates,
      table(['Entry', 'Metric', 'Value', 'Floor', 'Verdict', 'Because'], gates),
    ),
    ...section(
      slowest.length > MOST_TIMES ? `The ${MOST_TIMES} longest times` : 'Times',
      slowest,
      table(
        ['Entry', 'Status', 'Time'],
        slowest.slice(0, MOST_TIMES).map((entry) => [entry.id, entry.status, timeOf(entry)]),
      ),
    ),
    ...section('Files', files, formatList(files)),
    '## Provenance',
    table(['Fact', 'Value'], Object.entries(nightFacts(night))),
  ];
  return `${blocks.join('\n\n')}\n`;
}
