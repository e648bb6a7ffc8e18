import { existsSync, mkdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { Stage, Trial, Wire } from '../catalogue/plan.js';
import { SHARED_FOLDER } from '../catalogue/stages.js';
import { fill, unfilled } from '../catalogue/template.js';
import { type Artifact, listPaths, type Paths } from '../core/artifact.js';
import type { Products } from '../core/component.js';
import { StageError } from '../core/errors.js';
import { addCosts, type Costs, NO_PROCESS } from '../core/metric.js';
import { SPANS_VARIABLE, type SpanTotal, totalSpans } from '../core/span.js';
import { parseParameters } from '../core/validate.js';
import type { Environment } from '../core/variables.js';
import { runInChild } from '../execute/child-stage.js';
import { createContext, type Workplace } from '../execute/context.js';
import { inlineExecutor } from '../execute/inline.js';
import { hashPaths } from '../io/hash.js';
import { readSpans, SPANS_FILE } from '../records/spans.js';
import { stageEnvironment } from './environment.js';

/** What the stages of one trial have in common. */
export interface Site {
  trial: Trial;
  folder: string;
  env: Environment;
  signal: AbortSignal;
  /** Marks every process of the trial, so that a timeout also ends the daemons of earlier stages. */
  marker: string;
  cpuProfile?: boolean;
  follow(wire: Wire): Paths;
}

/** One stage of one trial. What it cost stays readable after it has failed. */
export class StageRun {
  readonly stage: Stage;
  readonly #site: Site;
  readonly log: string;
  readonly #spansFile: string;
  identity: Record<string, string> | undefined;
  costs: Costs | undefined;
  peakMethod: string | undefined;
  spans: SpanTotal[] | undefined;

  constructor(stage: Stage, site: Site) {
    this.stage = stage;
    this.#site = site;
    this.log = join(site.folder, stage.name, 'log.txt');
    this.#spansFile = join(site.folder, stage.name, SPANS_FILE);
  }

  async setUp(log: string): Promise<void> {
    const { component, parameters, origins } = this.stage;
    const { setup } = component.delegates ? await component.load() : {};
    if (!setup) return;
    const { trial, folder, signal, marker } = this.#site;
    const workplace = { inputs: {}, truth: {}, folder, log, origins, seed: trial.seed };
    const env = stageEnvironment(this.#site.env, this.stage);
    const context = createContext(workplace, { env, signal, marker, executor: inlineExecutor([]) });
    const identity = await setup(parseParameters(component.parameters, unfilled(parameters)), context);
    if (Object.keys(identity).length > 0) this.identity = identity;
  }

  async run(): Promise<Products> {
    const { component, name, origins, sharesFolder } = this.stage;
    const { trial, signal, marker } = this.#site;
    const stageFolder = join(this.#site.folder, name);
    // The log stays outside the folder that the program writes to, where it could be overwritten or taken for output.
    const folder = sharesFolder ? join(this.#site.folder, SHARED_FOLDER) : join(stageFolder, 'out');
    mkdirSync(stageFolder);
    mkdirSync(folder, { recursive: true });

    const workplace: Workplace = {
      inputs: this.#side('in.'),
      truth: this.#side('truth.'),
      folder,
      log: this.log,
      origins,
      seed: trial.seed,
    };
    const parameters = fill(this.stage.parameters, (placeholder) =>
      placeholder === 'out' ? [folder] : listPaths(this.#paths(placeholder)),
    );
    const context = createContext(workplace, {
      env: { ...stageEnvironment(this.#site.env, this.stage), [SPANS_VARIABLE]: this.#spansFile },
      signal,
      marker,
      executor: inlineExecutor([]),
      commandFile: join(stageFolder, 'command.txt'),
      onEnding: ({ costs, peakMethod }) => {
        this.peakMethod = peakMethod;
        this.costs = this.costs ? addCosts(this.costs, costs) : costs;
      },
    });
    const startMs = performance.now();
    try {
      if (component.delegates)
        return await (await component.load()).run(parseParameters(component.parameters, parameters), context);
      const request = {
        component: component.name,
        parameters,
        threads: trial.threads ?? 1,
        memoryBytes: trial.memoryBytes,
        cpuProfile: this.#site.cpuProfile,
        workplace,
      };
      return await runInChild(request, join(stageFolder, 'request.json'), context.spawn);
    } finally {
      this.costs ??= { wall_s: (performance.now() - startMs) / 1000, cpu_s: NO_PROCESS, peak_mib: NO_PROCESS };
    }
  }

  /** Reads its spans, checks that everything the stage declared exists, and hashes it. */
  async collect(products: Products): Promise<Artifact[]> {
    const { writes = [], mayWrite = [], writesTruth = [] } = this.stage.contract;
    const spans = totalSpans(readSpans(this.#spansFile));
    if (spans.length > 0) this.spans = spans;
    const artifacts: Artifact[] = [];
    for (const [roles, made, truth] of [
      [[...writes, ...mayWrite.filter((role) => products.outputs?.[role])], products.outputs, false] as const,
      [writesTruth, products.truth, true] as const,
    ]) {
      for (const role of roles) {
        const paths = made?.[role] ?? {};
        const files = listPaths(paths);
        if (files.length === 0 || !files.every(existsSync))
          throw new StageError('output', `it did not make its "${role}"`);
        const format = extname(files[0]).slice(1).toLowerCase();
        artifacts.push({ role, truth, format, paths, sha256: await hashPaths(paths, this.#site.signal) });
      }
    }
    return artifacts;
  }

  #side(prefix: string): Record<string, Paths> {
    const names = Object.keys(this.stage.wires).filter((name) => name.startsWith(prefix));
    return Object.fromEntries(names.map((name) => [name.slice(prefix.length), this.#paths(name)]));
  }

  /** The artifacts of a whole matrix become one list, keyed by cell. */
  #paths(placeholder: string): Paths {
    const wires = this.stage.wires[placeholder];
    if (wires.length === 1) return this.#site.follow(wires[0]);
    return Object.fromEntries(
      wires.flatMap((wire) => {
        const paths = this.#site.follow(wire);
        return typeof paths === 'string'
          ? [[wire.trial, paths]]
          : Object.entries(paths).map(([key, path]) => [`${wire.trial}/${key}`, path]);
      }),
    );
  }
}
