import { existsSync } from 'node:fs';
import { runBench, type Target } from '../bench/direct.js';
import { planCatalogue } from '../catalogue/load.js';
import type { Plan } from '../catalogue/plan.js';
import { InputError } from '../core/errors.js';
import { type Kit, loadRegistry } from '../core/registry.js';
import { shortPath } from '../io/files.js';
import { DEFAULT_LIMIT, METHODS, type Protocol } from '../records/comparison.js';
import { comparisonLine, sideLines } from '../report/comparison.js';
import { EXIT, interruptSignal, numbersOrNull, printResult } from './terminal.js';

export interface BenchFlags extends Partial<Protocol> {
  seed: number;
  dir?: string;
  against?: string;
  build?: string;
  out?: string;
  json?: boolean;
}

const ID_AT_REF = /^([\w.+-]+)(?:@(\S+))?$/;

/** The plan, if either target names an experiment or --dir is given. Otherwise both are commands. */
async function planFor(kits: readonly Kit[], names: string[], flags: BenchFlags): Promise<Plan | undefined> {
  const dir = flags.dir ?? 'experiments';
  const ids = names.map((name) => ID_AT_REF.exec(name)?.[1] ?? name);
  const registry = await loadRegistry(kits);
  if (!flags.dir) {
    if (!existsSync(dir) || !names.some((name) => ID_AT_REF.test(name))) return undefined;
    const { trials } = await planCatalogue(registry, { dir });
    const hasRef = names.some((name) => ID_AT_REF.exec(name)?.[2]);
    if (!hasRef && !trials.some(({ id, experiment }) => ids.includes(id) || ids.includes(experiment))) return undefined;
  }
  const plan = await planCatalogue(registry, { dir, ids });
  const matrix = ids.find((id) => !plan.trials.some((trial) => trial.id === id));
  if (matrix) throw new InputError(`"${matrix}" is a matrix; name one of its cells, which "truthgate list" shows`);
  return plan;
}

export async function bench(
  kits: readonly Kit[],
  first: string,
  second: string | undefined,
  flags: BenchFlags,
): Promise<number> {
  const { seed, against, build, out } = flags;
  if (!second === !against) throw new InputError('give either two things to compare, or one and --against REF');
  const names = [first, second ?? first];
  if (names.some((name) => !name.trim())) throw new InputError('a command to time is blank');
  const plan = await planFor(kits, names, flags);
  const [baseline, candidate] = names.map((text): Target => {
    const [, name = text, ref] = (plan && ID_AT_REF.exec(text)) || [];
    return { name, ref };
  });
  baseline.ref = against ?? baseline.ref;
  if (build && !baseline.ref && !candidate.ref) throw new InputError('--build only applies with a git ref');

  const declared = plan?.trials.find(({ id }) => id === candidate.name)?.bench;
  const { limit = DEFAULT_LIMIT, method = METHODS[0], pairs, span } = { ...declared, ...flags };
  const signal = interruptSignal();
  let shownPair = 0;
  const evidence = await runBench({
    targets: { baseline, candidate },
    plan,
    protocol: { limit, method, pairs, span, seed },
    build,
    out,
    signal,
    onPair(pair) {
      if (pair > shownPair) process.stderr.write(process.stderr.isTTY ? `pair ${pair}\r` : `pair ${pair}\n`);
      shownPair = pair;
    },
  });
  for (const warning of evidence.warnings) process.stderr.write(`warning: ${warning}\n`);
  const text = [
    ...sideLines(evidence),
    `Evidence: ${shortPath(evidence.folder, process.cwd())}/bench.json`,
    comparisonLine(evidence),
    '',
  ];
  printResult(flags.json, { ...evidence, metrics: numbersOrNull(evidence.metrics) }, () => text.join('\n'));
  if (signal.aborted) return EXIT.interrupted;
  if (evidence.verdict === 'pass') return EXIT.success;
  return evidence.verdict === 'fail' || evidence.verdict === 'error' ? EXIT.failed : EXIT.inconclusive;
}
