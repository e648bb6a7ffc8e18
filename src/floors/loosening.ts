// Finds the floors that were loosened since a commit, and whether anyone said why.
import { join } from 'node:path';
import { isCatalogueFile, replan } from '../catalogue/load.js';
import type { Plan, Trial } from '../catalogue/plan.js';
import { isRequested, type Selection } from '../catalogue/select.js';
import { InputError } from '../core/errors.js';
import { type Bound, describeFloor, describeSeeds } from '../core/gate.js';
import { groupBy } from '../core/group.js';
import { filesAt, forkPoint, type Message, messagesSince } from '../git/history.js';
import { shortPath } from '../io/files.js';
import type { AuditFinding, AuditReport } from '../records/floors.js';

const TRAILER = /^Floor-Change:[ \t]*(\S.*)$/gim;

interface Floor extends Bound {
  /** Of the seeds, the share that must meet it. One seed stands for the median. */
  share: number;
  seeds: number;
  /** The reason of a known failure that excuses it. */
  excuse?: string;
}

interface Loosening {
  trial: Trial;
  floor: Floor;
  /** What the metric has now, on the same side if there is any. */
  successors: Floor[];
  what: string;
}

function floorsOf({ bounds, bench, repeats, expectation }: Trial): Floor[] {
  const limit: Bound[] = bench
    ? [
        {
          metric: 'bench.ratio',
          sense: 'max',
          floor: bench.limit,
          because: bench.because,
          declaredAt: bench.declaredAt,
        },
      ]
    : [];
  return [...bounds, ...limit].map((bound) => {
    const { over = 'median' } = bound;
    const seeds = repeats?.length ?? 1;
    const excuse = expectation?.error || expectation?.fail?.includes(bound.metric) ? expectation.because : undefined;
    return {
      ...bound,
      seeds,
      excuse,
      share: typeof over === 'number' ? over / seeds : { worst: 1, median: 0.5 }[over],
    };
  });
}

function describe(floor: Floor): string {
  return (
    describeFloor(floor).replace('floor ', '') +
    (floor.over ? describeSeeds({ over: floor.over, seeds: { count: floor.seeds } }) : '')
  );
}

function findLoosenings(before: readonly Trial[], after: readonly Trial[]): Loosening[] {
  const [byId, byExperiment] = [groupBy(after, ({ id }) => id), groupBy(after, ({ experiment }) => experiment)];
  // A new axis renames every cell, and each new cell inherits the floors of the one that it was split from.
  const heirsOf = ({ id, experiment, matrix, sweep }: Trial): Trial[] =>
    byId.get(id) ??
    (byExperiment.get(experiment) ?? []).filter(
      (cell) =>
        !sweep &&
        !cell.sweep &&
        Object.entries(matrix).every(
          ([axis, value]) => JSON.stringify(cell.matrix[axis] ?? value) === JSON.stringify(value),
        ),
    );
  return before.flatMap((trial) => {
    const heirs = heirsOf(trial);
    return floorsOf(trial).flatMap((floor): Loosening[] => {
      if (heirs.length === 0) return [{ trial, floor, successors: [], what: 'was removed with its experiment' }];
      const sign = floor.sense === 'min' ? 1 : -1;
      return heirs.flatMap((heir) => {
        const onMetric = floorsOf(heir).filter(({ metric }) => metric === floor.metric);
        const sameSide = onMetric.filter(({ sense }) => sense === floor.sense);
        const kept = sameSide.find(
          (now) => sign * now.floor >= sign * floor.floor && now.share >= floor.share && now.seeds >= floor.seeds,
        );
        if (kept)
          return kept.excuse && !floor.excuse
            ? [{ trial, floor, successors: [{ ...kept, because: kept.excuse }], what: 'is now a known failure' }]
            : [];
        const nearest = sameSide.find(({ over }) => over === floor.over) ?? sameSide[0];
        const successors = sameSide.length > 0 ? sameSide : onMetric;
        return { trial, floor, successors, what: nearest ? `was loosened to ${describe(nearest)}` : 'was removed' };
      });
    });
  });
}

function keyOf({ trial, floor }: Loosening): string {
  return JSON.stringify([trial.id, floor.metric, floor.sense]);
}

function trialsAt(plan: Plan, commit: string): ReturnType<typeof replan> {
  const sources = filesAt(plan.folder, commit, isCatalogueFile).map(({ name, text }) => {
    const path = join(plan.folder, name);
    return { path, name: shortPath(path, process.cwd()), text };
  });
  return replan(plan, sources);
}

/**
 * A trailer speaks for what its own commit loosens. It speaks for earlier commits if it names the metric or the
 * experiment, or if its commit loosens nothing. It never speaks for a later change.
 */
function justifier(plan: Plan, { commit, text }: Message): (loosening: Loosening) => string | undefined {
  const reasons = Array.from(text.matchAll(TRAILER), ([, reason]) => reason.trim());
  if (reasons.length === 0) return () => undefined;
  const [parent, own] = [`${commit}^`, commit].map((each) => trialsAt(plan, each).trials);
  const [itsOwn, later] = [findLoosenings(parent, own), findLoosenings(own, plan.trials)].map(
    (found) => new Set(found.map(keyOf)),
  );
  const words = new Set(reasons.flatMap((reason) => reason.match(/[\w+-]+(\.[\w+-]+)*/g) ?? []));
  return (loosening) => {
    const { trial, floor } = loosening;
    const isNamed = [floor.metric, trial.id, trial.experiment].some((name) => words.has(name));
    const speaks = !later.has(keyOf(loosening)) && (itsOwn.has(keyOf(loosening)) || itsOwn.size === 0 || isNamed);
    return speaks ? `${commit.slice(0, 10)} says: ${reasons.join('; ')}` : undefined;
  };
}

/** `plan` holds the whole catalogue as it stands, and `selection` picks from the earlier one. */
export function auditSince(plan: Plan, ref: string, selection: Selection): AuditReport {
  const base = forkPoint(plan.folder, ref);
  const { trials, isReadable } = trialsAt(plan, base);
  if (!isReadable)
    throw new InputError(
      `at ${ref}, a file of the catalogue is not valid YAML, so its floors are unknown; choose another commit`,
    );
  const before = trials.filter((trial) => isRequested(selection, trial));
  const unknown = [
    ...(selection.ids ?? []).map((id) => ({ ids: [id] })),
    ...(selection.labels ?? []).map((label) => ({ labels: [label] })),
  ].find((one) => ![...trials, ...plan.trials].some((trial) => isRequested(one, trial)));
  if (unknown) throw new InputError(`no experiment has the id or label "${Object.values(unknown)}", now or at ${ref}`);

  const loosenings = findLoosenings(before, plan.trials);
  const justifiers =
    loosenings.length > 0 ? messagesSince(plan.folder, base).map((message) => justifier(plan, message)) : [];
  const words = (text: string): string =>
    text
      .match(/[\p{L}\p{N}]+/gu)
      ?.join(' ')
      .toLowerCase() ?? '';
  const findings = loosenings.map((loosening): AuditFinding => {
    const { trial, floor, successors, what } = loosening;
    // Text that only repeats another of its gates, or differs in punctuation, is no new reason.
    const said = floorsOf(trial)
      .filter(({ metric }) => metric === floor.metric)
      .map(({ because }) => words(because));
    const reworded = successors.find(({ because }) => !said.includes(words(because)));
    const reason = reworded
      ? `its reason is now: ${reworded.because}`
      : justifiers.map((justify) => justify(loosening)).find(Boolean);
    const remedy = `${successors.length > 0 ? 'rewrite its "because", or ' : ''}say why in a "Floor-Change:" trailer of the commit`;
    return {
      id: trial.id,
      metric: floor.metric,
      outcome: reason ? 'justified' : 'failed',
      message: `${floor.metric} ${describe(floor)} ${what}; ${reason ?? remedy}`,
      declaredAt: successors[0]?.declaredAt,
    };
  });
  const status = findings.some(({ outcome }) => outcome === 'failed') ? 'failed' : 'passed';
  return { status, findings, floorsBefore: before.flatMap(floorsOf).length };
}
