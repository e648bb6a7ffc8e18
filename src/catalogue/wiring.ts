import { suggest } from '../core/suggest.js';
import type { Located } from './located.js';
import type { Scope } from './placeholders.js';
import { METRICS_ROLE, type Stage, type Trial, type Wire } from './plan.js';
import { settings } from './settings.js';
import type { Step } from './steps.js';

/** Everything that some stages make, in order. */
function productsOf(stages: readonly Stage[], trial?: string): Wire[] {
  return stages.flatMap(({ name: stage, contract, absent }) => {
    if (absent) return [];
    const wires = (roles: readonly string[] = [], truth = false): Wire[] =>
      roles.map((role) => ({ trial, stage, role, truth }));
    return [...wires(contract.writesTruth, true), ...wires(contract.writes), ...wires(contract.mayWrite)];
  });
}

/** What one step can reach. */
export interface Surroundings {
  earlier: readonly Stage[];
  /** By trial id, and by experiment id for a whole matrix. */
  needed: ReadonlyMap<string, Trial[]>;
  /** False after a step that could not be understood, which might have made any role. */
  certain: boolean;
}

/** Connects each role that a step reads to its producer. */
export function wireStep(
  step: Step,
  line: Stage['line'],
  around: Surroundings,
  scope: Scope,
): Pick<Stage, 'wires' | 'optional' | 'absent'> {
  const { contract = {}, keys, kind, where } = step;
  const { problems } = scope;
  const available = productsOf(around.earlier.filter((stage) => (stage.line ?? line) === line));
  const references = around.earlier.filter((stage) => stage.kind === 'reference');
  const addressable = kind === 'scorer' ? productsOf(around.earlier) : available;
  const latest = (role: string, truth: boolean): Wire | undefined =>
    available.findLast((wire) => wire.role === role && wire.truth === truth);
  const roles = (truth: boolean): string[] => available.filter((wire) => wire.truth === truth).map((wire) => wire.role);
  const setting = (key: string): Located => keys.get(key) ?? where.at(key);
  const complain = (place: Located, message: string): undefined =>
    around.certain ? problems.add(place, message) : undefined;

  const overrides = new Map(Object.entries(scope.parse(setting('in'), settings.in) ?? {}));
  const revealed = scope.parse(setting('reveal'), settings.reveal) ?? [];
  const optional = scope.parse(setting('optional'), settings.flag);
  const againstReference = scope.parse(setting('against'), settings.against) === 'reference';
  if (kind === 'scorer' && references.length === 0 && (againstReference || line === 'reference'))
    complain(setting(againstReference ? 'against' : 'of'), 'this experiment has no "reference"');
  if (againstReference && line === 'reference')
    problems.add(setting('against'), 'the reference would be judged against itself');
  const maySee = (role: string): boolean => (kind !== 'workflow' && kind !== 'reference') || revealed.includes(role);
  const hidden = (role: string): string =>
    `the role "${role}" is truth, which a workflow sees only with "reveal: [${role}]"`;
  for (const role of revealed) {
    if (!latest(role, true))
      complain(setting('reveal'), `no earlier stage has the truth "${role}"${suggest(role, roles(true))}`);
  }

  const referenceHas = (role: string): boolean =>
    productsOf(references).some((wire) => wire.role === role && !wire.truth);
  const roleNames = (
    side: string,
    needed: readonly string[] | undefined,
    others: object | undefined,
    isMade: (role: string) => unknown,
  ): [string, Located][] =>
    [...(needed ?? []), ...Object.keys(others ?? {}).filter(isMade)].map((role) => [`${side}.${role}`, where]);
  const wanted = new Map<string, Located>([
    ...roleNames(
      'in',
      contract.reads,
      contract.mayRead,
      (role) => overrides.has(role) || revealed.includes(role) || latest(role, false),
    ),
    ...roleNames('truth', contract.readsTruth, contract.mayReadTruth, (role) =>
      againstReference ? referenceHas(role) : latest(role, true),
    ),
    ...roleNames('reference', contract.readsReference, contract.mayReadReference, referenceHas),
    ...step.deferred,
  ]);
  wanted.delete('out');
  for (const role of overrides.keys()) {
    if (step.contract && !wanted.has(`in.${role}`))
      problems.add(setting('in').at(role), `this step does not read the role "${role}"`);
  }

  const fromOthers = (address: string, place: Located): Wire[] | undefined => {
    if (kind !== 'scorer') return problems.add(place, 'only scorers can read from the experiments in "needs"');
    const found = findInNeeded(address, around.needed);
    return typeof found === 'string' ? complain(place, found) : found;
  };
  const fromAddress = (address: string, place: Located): Wire[] | undefined => {
    const wire = addressable.findLast(({ stage, role }) => `${stage}.${role}` === address);
    if (wire) return wire.truth && !maySee(wire.role) ? problems.add(place, hidden(wire.role)) : [wire];
    if (around.needed.size > 0 && !around.earlier.some(({ name }) => address.startsWith(`${name}.`)))
      return fromOthers(address, place);
    const addresses = addressable.map(({ stage, role }) => `${stage}.${role}`);
    return complain(place, `no earlier stage makes "${address}"${suggest(address, addresses)}`);
  };

  let absent: string | undefined;
  const lacking = (place: Located, lack: string, hint: string): undefined => {
    if (!optional) return complain(place, `${step.component.name} cannot run: ${lack}${hint}`);
    absent = lack;
  };
  const fromReference = (role: string, place: Located): Wire[] | undefined => {
    if (kind !== 'scorer') return problems.add(place, 'only scorers can read from the reference');
    const made = productsOf(references).filter(({ truth }) => !truth);
    const wire = made.findLast((each) => each.role === role);
    return wire
      ? [wire]
      : lacking(
          place,
          `no reference makes the role "${role}"`,
          suggest(
            role,
            made.map((each) => each.role),
          ),
        );
  };
  const connect = (name: string, place: Located): Wire[] | undefined => {
    const [side] = name.split('.');
    const role = name.slice(side.length + 1);
    const truth = side === 'truth';
    if (side === 'needs') return fromOthers(role, place);
    if (side === 'reference' || (truth && againstReference)) return fromReference(role, place);
    const address = truth ? undefined : overrides.get(role);
    if (address !== undefined) return fromAddress(address, setting('in').at(role));
    const wire = (revealed.includes(role) && latest(role, true)) || latest(role, truth);
    if (wire) return wire.truth && !maySee(role) ? problems.add(place, hidden(role)) : [wire];
    if (!maySee(role) && latest(role, true)) return problems.add(place, hidden(role));
    return lacking(
      place,
      `no earlier stage makes the ${truth ? 'truth' : 'role'} "${role}"`,
      suggest(role, roles(truth)),
    );
  };
  const wires = Object.fromEntries([...wanted].map(([name, place]) => [name, connect(name, place) ?? []]));
  return absent ? { wires: {}, absent } : { wires, optional };
}

/** Resolves `ID.ROLE` or `ID.STEP.ROLE`, or says why not. Ids may hold dots, so the longest that fits is meant. */
function findInNeeded(address: string, needed: Surroundings['needed']): Wire[] | string {
  const id = [...needed.keys()].filter((key) => address.startsWith(`${key}.`)).sort((a, b) => b.length - a.length)[0];
  if (id === undefined) return `"${address}" must start with the id of an experiment in "needs"`;
  const name = address.slice(id.length + 1);
  const wires: Wire[] = [];
  for (const trial of needed.get(id) ?? []) {
    const products = [
      { trial: trial.id, stage: '', role: METRICS_ROLE, truth: false },
      ...productsOf(trial.stages, trial.id),
    ];
    const wire = products.findLast(
      ({ stage, role, truth }) => (role === name && !truth) || `${stage}.${role}` === name,
    );
    if (!wire)
      return `"${trial.id}" makes no "${name}"${suggest(
        name,
        products.map(({ stage, role, truth }) => (truth ? `${stage}.${role}` : role)),
      )}`;
    wires.push(wire);
  }
  return wires;
}
