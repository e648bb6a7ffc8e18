// Puts calibrated floors into the catalogue.
import { isUtf8 } from 'node:buffer';
import { chmodSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { parse } from 'yaml';
import { commentsOf, mergeIntoYaml } from '../catalogue/edit.js';
import { replan } from '../catalogue/load.js';
import type { SourceFile } from '../catalogue/located.js';
import type { Plan, Trial } from '../catalogue/plan.js';
import { InputError } from '../core/errors.js';
import { type Bound, gateName } from '../core/gate.js';
import { groupBy } from '../core/group.js';
import type { KeyPath } from '../core/validate.js';
import { onUserPath, readText, writeAtomically } from '../io/files.js';
import type { Calibration } from '../records/floors.js';

/** Bounds that were written as one gate share its `declaredAt` and its `oldReason`. */
type Floor = Omit<Bound, 'declaredAt'> & { declaredAt?: string; oldReason?: string };

/** Every bound of each metric that gets a new one. A gate is rewritten only if all its sides are confirmed. */
function newFloors({ proposals }: Calibration, { bounds }: Trial): Floor[] {
  const gates = [...groupBy(proposals, gateName).values()];
  const fresh = gates
    .filter((sides) => sides.every(({ heldOut }) => heldOut?.confirmed))
    .flatMap((sides) =>
      sides.map(
        ({ metric, sense, over, floor = 0 }): Floor => ({ metric, sense, over, floor, because: sides[0].because }),
      ),
    );
  const isSame = (a: Floor, b: Floor): boolean => a.metric === b.metric && a.sense === b.sense && a.over === b.over;
  const touched = bounds.filter(({ metric }) => fresh.some((floor) => floor.metric === metric));
  const rewritten = touched.map((bound) => ({
    ...bound,
    ...fresh.find((floor) => isSame(floor, bound)),
    oldReason: bound.because,
  }));
  return [...rewritten, ...fresh.filter((floor) => !touched.some((bound) => isSame(floor, bound)))];
}

function toYamlGates(floors: readonly Floor[]): object {
  const entries = Array.from(
    groupBy(floors, ({ metric }) => metric),
    ([metric, own]) => {
      const gates = Array.from(
        groupBy(own, ({ over, declaredAt, oldReason }) => `${over} ${declaredAt} ${oldReason}`).values(),
        (sides) => {
          const [{ over, because }] = sides;
          const quorum = typeof over === 'number' ? { successes: over } : over === 'median' && { over };
          return { ...Object.fromEntries(sides.map(({ sense, floor }) => [sense, floor])), ...quorum, because };
        },
      );
      return [metric, gates.length === 1 ? gates[0] : gates];
    },
  );
  return Object.fromEntries(entries);
}

function fingerprint(trials: readonly Trial[], boundsOf: (trial: Trial) => readonly Floor[]): string {
  const lines = trials.flatMap((trial) =>
    boundsOf(trial).map(({ metric, sense, over, floor, because }) =>
      JSON.stringify([trial.id, metric, sense, over, floor, because]),
    ),
  );
  return lines.sort().join('\n');
}

/** Where the gates could go, best first: the experiment's own, an override for exactly this cell, and a new one. */
function candidateEdits(text: string, { experiment, when }: Trial, gates: object): [KeyPath, unknown][] {
  const { experiments }: { experiments: { id: string; overrides?: { when?: object }[] }[] } = parse(text, {
    schema: 'failsafe',
    merge: true,
    maxAliasCount: -1,
  });
  const index = experiments.findIndex(({ id }) => id === experiment);
  const overrides = experiments[index].overrides || [];
  const spell = (condition: object = {}): string => JSON.stringify(Object.entries(condition).sort());
  const own = overrides.findLastIndex((override) => spell(override.when) === spell(when));
  const typed = Object.fromEntries(
    Object.entries(when).map(([axis, label]) => [axis, String(Number(label)) === label ? Number(label) : label]),
  );
  return [
    [['experiments', index, 'gates'], gates],
    ...(own < 0 ? [] : [[['experiments', index, 'overrides', own, 'gates'], gates] as [KeyPath, unknown]]),
    [['experiments', index, 'overrides', overrides.length], { when: typed, gates }],
  ];
}

/** An edit is taken only if the catalogue then plans to these floors, with every other floor and every comment as it was. */
function edit(plan: Plan, sources: readonly SourceFile[], trial: Trial, floors: readonly Floor[]): SourceFile[] {
  const source = sources.find(({ name }) => trial.declaredAt.startsWith(`${name}:`)) as SourceFile;
  const expected = fingerprint(replan(plan, sources).trials, ({ id, bounds }) =>
    id === trial.id
      ? [...bounds.filter(({ metric }) => !floors.some((floor) => floor.metric === metric)), ...floors]
      : bounds,
  );
  for (const [path, value] of candidateEdits(source.text, trial, toYamlGates(floors))) {
    const text = mergeIntoYaml(source.text, path, value);
    const edited = sources.map((each) => (each === source && text ? { ...each, text } : each));
    const { trials, isValid } = replan(plan, edited);
    const keepsComments = text && commentsOf(text).length === commentsOf(source.text).length;
    if (isValid && keepsComments && fingerprint(trials, ({ bounds }) => bounds) === expected) return edited;
  }
  throw new InputError(
    `${trial.declaredAt}: the floors of ${trial.id} cannot be changed without changing another's; nothing was written, so copy them in by hand`,
  );
}

/** Returns the names of the files that changed. */
export function writeFloors(plan: Plan, calibrations: readonly Calibration[]): string[] {
  const originals = plan.sources.map((source) => {
    if (readText(source.path) !== source.text)
      throw new InputError(`${source.name} changed while the seeds ran, so nothing was written`);
    // With its own line ends and byte order mark.
    return { ...source, text: readFileSync(source.path, 'utf8') };
  });
  let sources = originals;
  for (const calibration of calibrations) {
    const trial = plan.trials.find(({ id }) => id === calibration.id) as Trial;
    const floors = newFloors(calibration, trial);
    if (floors.length > 0) sources = edit(plan, sources, trial, floors);
  }
  const changed = sources.filter(({ text }, index) => text !== originals[index].text);
  const foreign = changed.find(({ path }) => !isUtf8(readFileSync(path)));
  if (foreign) throw new InputError(`${foreign.name}: not UTF-8 text, so nothing was written; save it as UTF-8`);
  for (const { path, name, text } of changed) {
    onUserPath(name, () => {
      const [target, { mode }] = [realpathSync(path), statSync(path)];
      writeAtomically(target, text, { durable: true });
      chmodSync(target, mode);
    });
  }
  return changed.map(({ name }) => name);
}
