import { existsSync, mkdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import { aborted } from 'node:util';
import type { Stage, Trial, Wire } from '../catalogue/plan.js';
import { fill, unfilled } from '../catalogue/template.js';
import { type Artifact, listPaths, type Paths } from '../core/artifact.js';
import type { Products } from '../core/component.js';
import type { Download, Provenance } from '../core/download.js';
import { StageError } from '../core/errors.js';
import { addCosts, type Costs, NO_PROCESS } from '../core/metric.js';
import { SPANS_VARIABLE, type SpanTotal, totalSpans } from '../core/span.js';
import { parseParameters } from '../core/validate.js';
import type { Environment } from '../core/variables.js';
import { runInChild } from '../execute/child-stage.js';
import { createContext, type Workplace } from '../execute/context.js';
import { inlineExecutor } from '../execute/inline.js';
import { perform } from '../execute/perform.js';
import { hashPaths } from '../io/hash.js';
import type { CacheUse } from '../records/results.js';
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
  wantsFigures?: boolean;
  /** With absolute paths. */
  artifact(wire: Wire): Artifact;
  onProgress(text: string): void;
}

export type Made = Pick<Products, 'metrics' | 'checks' | 'totals' | 'warnings'> & {
  artifacts: Artifact[];
  hasFigures?: boolean;
};

/** One stage of one trial. What it cost stays readable after it has failed. */
export class StageRun {
  readonly stage: Stage;
  readonly site: Site;
  readonly folder: string;
  readonly log: string;
  readonly #spansFile: string;
  identity: Record<string, string> | undefined;
  readonly #downloads = new Map<string, Provenance>();
  cache: CacheUse | undefined;
  costs: Costs | undefined;
  peakMethod: string | undefined;
  spans: SpanTotal[] | undefined;

  constructor(stage: Stage, site: Site) {
    this.stage = stage;
    this.site = site;
    this.folder = join(site.folder, stage.name);
    this.log = join(this.folder, 'log.txt');
    this.#spansFile = join(this.folder, SPANS_FILE);
  }

  get downloads(): Provenance[] | undefined {
    return this.#downloads.size > 0 ? [...this.#downloads.values()] : undefined;
  }

  get env(): Environment {
    return stageEnvironment(this.site.env, this.stage);
  }

  async download(downloads = this.stage.contract.downloads ?? []): Promise<void> {
    const { signal, onProgress } = this.site;
    for (const download of downloads) {
      const { CachedDownload } = await import('../download/downloads.js');
      this.#downloads.set(
        download.url,
        await new CachedDownload(download, { env: this.env, signal, onProgress }).fetch(),
      );
    }
  }

  async setUp(log: string): Promise<void> {
    const { component, parameters, origins } = this.stage;
    if (!component.setup && !component.plugin) return;
    const { trial, folder, signal, marker, onProgress } = this.site;
    const workplace = { inputs: {}, truth: {}, folder, log, origins, seed: trial.seed };
    const fetched: Download[] = [];
    const services = {
      env: this.env,
      signal,
      marker,
      onProgress,
      executor: inlineExecutor([]),
      onDownload: (download: Download) => fetched.push(download),
    };
    const setup = component.setup?.(
      parseParameters(component.parameters, unfilled(parameters)),
      createContext(workplace, services),
    );
    // A plug-in's may pay no heed to the signal.
    const own = await (component.plugin
      ? Promise.race([setup, aborted(signal, this).then(() => signal.throwIfAborted())])
      : setup);
    const identity = { ...(component.plugin && { pluginSha256: component.plugin.sha256 }), ...(own ?? {}) };
    if (Object.keys(identity).length > 0) this.identity = identity;
    await this.download(fetched);
  }

  /** Runs the component, checks that everything it declared exists, and hashes it. */
  async make(): Promise<Made> {
    const { outputs, truth, figures = [], ...findings } = await this.#run();
    const hasFigures = figures.length > 0 && this.site.wantsFigures;
    if (hasFigures) (await import('../records/figures.js')).writeFigures(this.folder, figures);
    const spans = totalSpans(readSpans(this.#spansFile));
    if (spans.length > 0) this.spans = spans;
    const { writes = [], mayWrite = [], writesTruth = [] } = this.stage.contract;
    const artifacts: Artifact[] = [];
    for (const role of [...writes, ...mayWrite.filter((each) => outputs?.[each])])
      artifacts.push(await this.#collect(role, outputs, false));
    for (const role of writesTruth) artifacts.push(await this.#collect(role, truth, true));
    return { ...findings, artifacts, hasFigures: hasFigures || undefined };
  }

  servedFromCache(seconds: number): void {
    this.cache = { hit: true };
    this.costs = { wall_s: seconds, cpu_s: NO_PROCESS, peak_mib: NO_PROCESS };
  }

  async #run(): Promise<Products> {
    const { component, origins, sharedFolder, control } = this.stage;
    const { trial, signal, marker, onProgress, cpuProfile } = this.site;
    // The log stays outside the folder that the program writes to, where it could be overwritten or taken for output.
    const folder = sharedFolder ? join(this.site.folder, sharedFolder) : join(this.folder, 'out');
    for (const needed of [this.folder, folder]) mkdirSync(needed, { recursive: true });

    const workplace: Workplace = {
      inputs: this.#side('in.'),
      truth: this.#side('truth.'),
      reference: this.#side('reference.'),
      folder,
      log: this.log,
      origins,
      seed: trial.seed,
      wantsFigures: this.site.wantsFigures,
      allowedUrls: [...this.#downloads.keys()],
    };
    const parameters = fill(this.stage.parameters, (placeholder) =>
      placeholder === 'out' ? [folder] : listPaths(this.#paths(placeholder)),
    );
    const context = createContext(workplace, {
      env: { ...this.env, [SPANS_VARIABLE]: this.#spansFile },
      signal,
      marker,
      onProgress,
      executor: inlineExecutor([]),
      commandFile: join(this.folder, 'command.txt'),
      onEnding: ({ costs, peakMethod }) => {
        this.peakMethod = peakMethod;
        this.costs = this.costs ? addCosts(this.costs, costs) : costs;
      },
    });
    const startMs = performance.now();
    try {
      if (component.delegates)
        return await perform(
          component,
          await component.load(),
          parseParameters(component.parameters, parameters),
          context,
          control,
        );
      const { threads = 1, memoryBytes } = trial;
      const request = {
        component: component.name,
        plugin: component.plugin?.path,
        control,
        parameters,
        threads,
        memoryBytes,
        cpuProfile,
        workplace,
      };
      return await runInChild(request, join(this.folder, 'request.json'), context.spawn);
    } finally {
      this.costs ??= { wall_s: (performance.now() - startMs) / 1000, cpu_s: NO_PROCESS, peak_mib: NO_PROCESS };
    }
  }

  async #collect(role: string, made: Products['outputs'], truth: boolean): Promise<Artifact> {
    const paths = made?.[role] ?? {};
    const files = listPaths(paths);
    if (files.length === 0 || !files.every(existsSync)) throw new StageError('output', `it did not make its "${role}"`);
    return {
      role,
      truth,
      format: extname(files[0]).slice(1).toLowerCase(),
      paths,
      sha256: await hashPaths(paths, this.site.signal),
    };
  }

  #side(prefix: string): Record<string, Paths> {
    const names = Object.keys(this.stage.wires).filter((name) => name.startsWith(prefix));
    return Object.fromEntries(names.map((name) => [name.slice(prefix.length), this.#paths(name)]));
  }

  /** The artifacts of a whole matrix become one list, keyed by cell. */
  #paths(placeholder: string): Paths {
    const wires = this.stage.wires[placeholder];
    if (wires.length === 1) return this.site.artifact(wires[0]).paths;
    return Object.fromEntries(
      wires.flatMap((wire) => {
        const { paths } = this.site.artifact(wire);
        return typeof paths === 'string'
          ? [[wire.trial, paths]]
          : Object.entries(paths).map(([key, path]) => [`${wire.trial}/${key}`, path]);
      }),
    );
  }
}
