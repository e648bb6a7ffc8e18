// What `calibrate` and `audit` print.
import { formatValue, gateName } from '../core/gate.js';
import { count } from '../core/words.js';
import type { AuditFinding, AuditReport, Calibration, FalseAlarms, Proposal } from '../records/floors.js';
import { formatColumns } from './columns.js';

function formatRate({ rate, isBound }: FalseAlarms): string {
  return rate < 1e-4 ? '<0.01%' : `${isBound ? '<' : ''}${Number((100 * rate).toPrecision(2))}%`;
}

function proposalRow({
  metric,
  sense,
  over,
  current,
  floor,
  median,
  worst,
  spread,
  control,
  falseAlarms,
  heldOut,
}: Proposal): string[] {
  const shown = (value: number | undefined): string => (value === undefined ? '-' : formatValue(value, floor));
  return [
    gateName({ metric, over }),
    `${sense === 'min' ? '>=' : '<='} ${floor ?? 'none'}`,
    `${current ?? '-'}`,
    ...[median, worst].map(shown),
    spread === undefined ? '-' : formatValue(spread),
    control ? `${shown(control.value)} (${control.name})` : '-',
    heldOut ? `${heldOut.seeds - heldOut.misses} of ${heldOut.seeds}` : '-',
    falseAlarms ? formatRate(falseAlarms) : '-',
  ];
}

function remarks({ metric, floor, current, because, heldOut, earlierMisses }: Proposal): string[] {
  const advice = current === undefined ? '' : ' (its gate is left as it is)';
  return [
    ...(earlierMisses
      ? [`${count(earlierMisses, 'held-out seed')} missed a first floor, so it was set again with those seeds`]
      : []),
    ...(floor === undefined ? [`no honest floor exists: ${because}${advice}`] : [`because ${because}`]),
    ...(heldOut?.confirmed === false
      ? [`not confirmed: ${count(heldOut.misses, 'held-out seed')} missed it; calibrate with more --seeds`]
      : []),
  ].map((remark) => `${metric}: ${remark}`);
}

export function formatCalibration({
  id,
  firstSeed,
  seeds,
  problem,
  proposals,
  leftAlone = [],
  falseAlarms,
}: Calibration): string {
  if (problem) return `${id}: ${problem}\n`;
  const header = ['metric', 'floor', 'now', 'median', 'worst', 'spread', 'control', 'held-out', 'false alarms'];
  return [
    `${id}, seeds ${firstSeed} to ${firstSeed + seeds - 1}`,
    formatColumns([header, ...proposals.map(proposalRow)]),
    ...new Set(proposals.flatMap(remarks)),
    ...(leftAlone.length > 0 ? [`Left alone, as costs or known failures: ${leftAlone.join(', ')}`] : []),
    ...(falseAlarms ? [`Expected false-alarm rate on a new seed: ${formatRate(falseAlarms)}`] : []),
    '',
  ].join('\n');
}

export function findingLine({ id, outcome, message, declaredAt }: AuditFinding): string {
  const place = declaredAt && !message.includes(declaredAt) && outcome !== 'skipped' ? ` ${declaredAt}` : '';
  return `${id ? `${id}: ` : ''}${outcome === 'skipped' ? 'skipped: ' : ''}${message}${place}`;
}

/** What needs a reader's attention, with the failures last. */
export function auditLines({ findings }: AuditReport): string[] {
  const order: AuditFinding['outcome'][] = ['skipped', 'known', 'justified', 'uncovered', 'failed'];
  return order.flatMap((shown) => findings.filter(({ outcome }) => outcome === shown).map(findingLine));
}

export function auditVerdict({ status, findings, floorsBefore }: AuditReport): string {
  const having = (wanted: AuditFinding['outcome']): number =>
    findings.filter(({ outcome }) => outcome === wanted).length;
  const tally =
    floorsBefore === undefined
      ? `controls tripped a gate ${count(having('tripped'), 'time')}; ${count(having('failed'), 'fault')}, ${count(having('uncovered'), 'gate')} uncovered, ${having('skipped')} skipped`
      : `of ${count(floorsBefore, 'floor')}, ${having('failed')} loosened without a reason and ${having('justified')} with one`;
  return `${status.toUpperCase()}: ${tally}`;
}
