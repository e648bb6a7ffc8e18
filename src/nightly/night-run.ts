// The work of a night: the machine, the build and the tiers.
import { join } from 'node:path';
import { toFailure } from '../core/errors.js';
import { quoteCommand } from '../execute/programs.js';
import { git } from '../git/git.js';
import { BUILD_TIER, MACHINE_TIER, type Night, type TierResult, WHOLE_TIER } from '../records/night.js';
import { describeSetting } from '../run/provenance.js';
import type { Archive } from './archive.js';
import { buildCommit, stationOf } from './build.js';
import type { Config } from './config.js';
import { checkMachine, describeCMakeBuild } from './machine.js';
import { redactor } from './secrets.js';
import { withLimit } from './station.js';
import { runTier, unrunTier } from './tiers/tier.js';
import { judgeNight, stopsTheNight } from './verdict.js';
import { Workspace } from './workspace.js';

export const UNFINISHED = 'is still running, or was killed,';
const NOT_DUE = 'this is not one of its days';

export interface NightOptions {
  /** Runs the tiers of every weekday. */
  allDays?: boolean;
  signal: AbortSignal;
  /** Told as each tier starts, and again with its result. */
  onTier?(name: string, result?: TierResult): void;
}

export class NightRun {
  readonly #config: Config;
  readonly #archive: Archive;
  readonly #options: NightOptions;
  readonly #start = new Date();
  readonly #night: Night;

  constructor(config: Config, archive: Archive, options: NightOptions) {
    this.#config = config;
    this.#archive = archive;
    this.#options = options;
    const { formatVersion, startedAt, host, tools } = describeSetting(archive.folder);
    const { project, repository, branch, build } = config;
    this.#night = {
      ...{
        formatVersion,
        name: '',
        project,
        status: 'error',
        headline: '',
        hasEnded: false,
        startedAt,
        wallSeconds: 0,
      },
      ...{ repository, branch, host, tools, versions: {}, buildCommands: build.map(quoteCommand), buildOptions: {} },
      ...{ tiers: [], warnings: [], deliveries: [] },
    };
  }

  async run(): Promise<Night> {
    const { signal: outer } = this.#options;
    let [stop, breakdown] = ['', undefined as string | undefined];
    try {
      stop = await withLimit(
        outer,
        this.#config.limitSeconds,
        (signal) => this.#runTiers(signal),
        (time) => `the night reached its limit of ${time}`,
      );
    } catch (error) {
      breakdown = `the runner broke: ${toFailure(error).message}`;
    }
    if (outer.aborted) breakdown = 'the night was interrupted';
    return this.#snapshot(breakdown ?? stop, breakdown);
  }

  /** Returns why it stopped early, if it did. */
  async #runTiers(signal: AbortSignal): Promise<string> {
    const [config, night] = [this.#config, this.#night];
    const workspace = new Workspace(config);
    const machine = await this.#step(MACHINE_TIER, () => this.#prepare(workspace, signal));
    if (stopsTheNight(machine)) return 'the machine was not ready';
    const station = stationOf(config, join(this.#archive.folder, this.#name()), signal);
    const build = await this.#step(BUILD_TIER, () => buildCommit(night.commit ?? '', workspace, config, station));
    const { versions, options } = describeCMakeBuild(config.buildFolder, station.env);
    Object.assign(night, { versions: { ...night.versions, ...versions }, buildOptions: options });
    if (stopsTheNight(build)) return 'the build failed';
    for (const tier of config.tiers) {
      if (signal.aborted) return toFailure(signal.reason).message;
      const result = await this.#step(tier.name, async () =>
        this.#isDue(tier.days) ? runTier(tier, station, config) : unrunTier(tier, 'skipped', NOT_DUE),
      );
      if (stopsTheNight(result)) return `the ${tier.name} gate failed`;
    }
    return '';
  }

  async #prepare(workspace: Workspace, signal: AbortSignal): Promise<TierResult> {
    const [config, night] = [this.#config, this.#night];
    const faults: string[] = [];
    try {
      // The last build would count against the free disk.
      workspace.clear();
      const found = checkMachine(config, stationOf(config, '', signal).env);
      night.versions = found.versions;
      faults.push(...found.faults);
      if (found.versions.git) night.commit = await workspace.fetch(signal);
      night.subject =
        night.commit && git(workspace.mirror, 'log', '-1', '--no-show-signature', '--format=%s', night.commit);
    } catch (error) {
      faults.push(toFailure(error).message);
    }
    const whole = {
      name: WHOLE_TIER,
      status: faults.length > 0 ? 'failed' : 'passed',
      message: faults.join('; ') || undefined,
    } as const;
    return { name: MACHINE_TIER, isGate: true, whole, entries: [] };
  }

  /** What is on disk while a tier runs is what must be read there if this process is killed. */
  async #step(name: string, work: () => Promise<TierResult>): Promise<TierResult> {
    // The folder is named after the commit, which the first step fetches.
    if (name !== MACHINE_TIER)
      this.#archive.save(
        this.#snapshot('the night had not got that far', `the night ${UNFINISHED} in the tier ${name}`),
      );
    this.#options.onTier?.(name);
    const result = await work();
    // What Ctrl-C or a shutdown cut short says nothing about the project.
    if (this.#options.signal.aborted)
      for (const entry of [result.whole, ...result.entries])
        if (entry.status === 'failed' && /interrupted|still running/.test(entry.message ?? ''))
          entry.status = 'not run';
    this.#night.tiers.push(result);
    this.#options.onTier?.(name, result);
    return result;
  }

  #isDue(days: number[] | undefined): boolean {
    return Boolean(this.#options.allDays) || (days?.includes(this.#start.getDay()) ?? true);
  }

  #name(): string {
    this.#night.name ||= this.#archive.claim(this.#start, this.#night.commit);
    return this.#night.name;
  }

  /** The night so far, with the tiers that are left as not run, and with no secret in it. */
  #snapshot(whyNotRun: string, breakdown: string | undefined): Night {
    const all = [{ name: MACHINE_TIER, days: undefined }, { name: BUILD_TIER, days: undefined }, ...this.#config.tiers];
    const left = all
      .slice(this.#night.tiers.length)
      .map((tier) =>
        this.#isDue(tier.days) ? unrunTier(tier, 'not run', whyNotRun) : unrunTier(tier, 'skipped', NOT_DUE),
      );
    const wallSeconds = (Date.now() - this.#start.getTime()) / 1000;
    const night = {
      ...this.#night,
      name: this.#name(),
      breakdown,
      wallSeconds,
      tiers: [...this.#night.tiers, ...left],
    };
    const redact = redactor(this.#config);
    const isProse = (key: string, value: unknown): value is string =>
      typeof value === 'string' && !['name', 'status', 'log', 'commit', 'startedAt'].includes(key);
    const clean: Night = JSON.parse(
      JSON.stringify(night, (key, value) => (isProse(key, value) ? redact(value) : value)),
    );
    return { ...clean, ...judgeNight(clean) };
  }
}
