// Keeps the products of datasets and references. Everything is copied in and out, so no later stage can reach an entry.
import { existsSync, readFileSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { type Artifact, listPaths, mapPaths } from '../core/artifact.js';
import { type Failure, toFailure } from '../core/errors.js';
import { parseSize } from '../core/size.js';
import type { Environment } from '../core/variables.js';
import { formatBytes } from '../core/words.js';
import { isInside } from '../io/files.js';
import { hashPaths, hashText } from '../io/hash.js';
import { cacheFolder, Shelf } from '../io/shelf.js';
import { copyTree, walk } from '../io/tree.js';
import type { Facts } from './cache-key.js';
import { fingerprint } from './named-paths.js';
import type { Made } from './stage.js';

const DEFAULT_MOST_BYTES = 10 * 2 ** 30;
/** Evicting goes this far under the cap, so that a full cache is not listed again for every entry. */
const EVICT_TO_SHARE = 0.9;
/** What even an empty entry takes on disk. */
const ENTRY_BYTES = 16_384;
/** Larger files are data, and are not searched for paths. */
const MOST_SEARCHED_BYTES = 4 << 20;

/** What a stage made, or how a reference refused. */
export type Outcome = Made | { refusal: Failure };

export interface Entry {
  /** `ID/STAGE` of the first stage that made it. */
  madeBy: string;
  component: string;
  bytes: number;
  /** The fingerprint of each path that its parameters name. */
  named: Record<string, string>;
  /** With paths from the stage's folder. */
  outcome: Outcome;
}

export interface Place {
  /** The stage's folder, which holds `out` and the log. */
  folder: string;
  /** The same for this stage in every run. */
  name: string;
  facts: Facts;
  signal: AbortSignal;
}

const KEPT = ['out', 'figures', 'log.txt', 'command.txt'];

export class StageCache {
  readonly entries: Shelf<Entry>;
  /** The facts of each stage's last run, which tell why it has to run again. */
  readonly lastRuns: Shelf<Facts>;
  readonly mostBytes: number;
  readonly #catalogue: string;
  /** As last counted, plus what this process has added. */
  #heldBytes: number | undefined;

  constructor(env: Environment, catalogue = '') {
    this.entries = new Shelf(join(cacheFolder(env), 'stages'));
    this.lastRuns = new Shelf(join(cacheFolder(env), 'last-runs'));
    this.mostBytes = parseSize('TRUTHGATE_CACHE_SIZE', env.TRUTHGATE_CACHE_SIZE) ?? DEFAULT_MOST_BYTES;
    this.#catalogue = catalogue;
  }

  /** Fills the stage's folder from the cache, or says why it cannot. */
  async restore(place: Place): Promise<Outcome | string> {
    const { folder, facts, signal } = place;
    const key = keyOf(facts);
    const { entry } = this.entries.read(key) ?? {};
    if (!entry) return this.#whyMissing(place);
    try {
      for (const [path, sha256] of Object.entries(entry.named))
        if ((await fingerprint(path, signal)) !== sha256) return `${path} changed`;
      await copyKept(this.entries.path(key), folder);
      const outcome = movePaths(entry.outcome, (path) => resolve(folder, path));
      if (bytesKept(folder) !== entry.bytes) throw new Error('incomplete');
      for (const { paths, sha256 } of 'artifacts' in outcome ? outcome.artifacts : [])
        if ((await hashPaths(paths, signal)) !== sha256) throw new Error('changed');
      this.entries.markUsed(key);
      this.#remember(place);
      return outcome;
    } catch {
      signal.throwIfAborted();
      for (const name of KEPT) rmSync(join(folder, name), { recursive: true, force: true });
      return 'its entry in the cache was damaged, or was removed meanwhile';
    }
  }

  /** Keeps what the stage has just made, or says why not. A cache that cannot be written never fails a run. */
  async store(
    place: Place,
    outcome: Outcome,
    entry: Pick<Entry, 'component' | 'named'>,
    isInput: boolean,
  ): Promise<string | undefined> {
    const { folder, name, facts } = place;
    const key = keyOf(facts);
    let staging: string | undefined;
    try {
      const bytes = bytesKept(folder);
      if (bytes > this.mostBytes) return `its ${formatBytes(bytes)} exceed the cache's ${formatBytes(this.mostBytes)}`;
      const tie = tieToPlace(join(folder, 'out'), 'artifacts' in outcome ? outcome.artifacts : [], isInput);
      if (tie) return tie;
      this.#makeRoom(bytes);
      staging = this.entries.begin(key);
      await copyKept(folder, staging);
      this.entries.publish(key, staging, {
        madeBy: name,
        ...entry,
        bytes,
        outcome: movePaths(outcome, (path) => relative(folder, path)),
      });
      this.#remember(place);
      return undefined;
    } catch (error) {
      if (staging) rmSync(staging, { recursive: true, force: true });
      return toFailure(error).message;
    }
  }

  /** Counts again what other runs have added meanwhile, and holds the cache to its cap. */
  settle(): void {
    try {
      if (this.#heldBytes !== undefined) this.#evict(0);
    } catch {
      // The next run that stores something tries again.
    }
  }

  #makeRoom(bytes: number): void {
    if ((this.#heldBytes ?? Infinity) + bytes > this.mostBytes) this.#evict(bytes);
    else this.#heldBytes = Number(this.#heldBytes) + bytes;
  }

  #evict(comingBytes: number): void {
    this.entries.sweep();
    const entries = this.entries.list();
    let heldBytes = entries.reduce((sum, { entry }) => sum + entry.bytes, comingBytes);
    // The last run's own newest entry is the last to go, and stays if it fits the cap at all.
    const goal = heldBytes > this.mostBytes ? EVICT_TO_SHARE * this.mostBytes : Infinity;
    for (const { key, entry } of comingBytes ? entries : entries.slice(0, -1)) {
      if (heldBytes <= goal) break;
      this.entries.remove(key);
      heldBytes -= entry.bytes;
    }
    this.#heldBytes = heldBytes;
  }

  #slot({ name }: Place): string {
    return keyOf([this.#catalogue, name]);
  }

  #remember(place: Place): void {
    const slot = this.#slot(place);
    try {
      if (keyOf(this.lastRuns.read(slot)?.entry ?? {}) !== keyOf(place.facts))
        this.lastRuns.publish(slot, this.lastRuns.begin(slot), place.facts);
    } catch {
      // Only the wording of a later reason depends on it.
    }
  }

  #whyMissing(place: Place): string {
    const { entry: before } = this.lastRuns.read(this.#slot(place)) ?? {};
    if (!before) return 'it is not in the cache yet';
    const changed = Object.keys({ ...before, ...place.facts }).filter((name) => before[name] !== place.facts[name]);
    return changed.length > 0 ? `${changed.join(' and ')} changed` : 'it was evicted from the cache';
  }
}

function keyOf(facts: object): string {
  return hashText(JSON.stringify(facts));
}

async function copyKept(from: string, to: string): Promise<void> {
  for (const name of KEPT) if (existsSync(join(from, name))) await copyTree(join(from, name), join(to, name));
}

function bytesKept(folder: string): number {
  let bytes = ENTRY_BYTES;
  for (const { path, stats } of walk(folder))
    if (stats.isFile() && KEPT.some((name) => isInside(path, join(folder, name)))) bytes += stats.size;
  return bytes;
}

function movePaths(outcome: Outcome, move: (path: string) => string): Outcome {
  if ('refusal' in outcome) return outcome;
  const checks = outcome.checks?.map((check) => ({ ...check, declaredAt: move(check.declaredAt) }));
  return {
    ...outcome,
    checks,
    artifacts: outcome.artifacts.map((artifact) => ({ ...artifact, paths: mapPaths(artifact.paths, move) })),
  };
}

/** What would make a copy of the folder depend on something outside it. An input that lists files may do so by full path. */
function tieToPlace(out: string, artifacts: readonly Artifact[], isInput: boolean): string | undefined {
  const declared = artifacts.flatMap(({ paths }) => listPaths(paths));
  const outside = declared.find((path) => !isInside(path, out));
  if (outside) return `its output ${outside} lies outside its folder`;
  for (const { path, stats } of walk(out)) {
    const link = stats.isSymbolicLink() && readlinkSync(path);
    if (link && (isAbsolute(link) || !isInside(resolve(dirname(path), link), out)))
      return `${relative(out, path)} links outside its folder`;
  }
  const files = isInput
    ? declared.flatMap((path) => (statSync(path).isDirectory() ? Array.from(walk(path), (found) => found.path) : path))
    : [];
  const trialFolder = dirname(dirname(out));
  const naming = files.find((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MOST_SEARCHED_BYTES && readFileSync(path).includes(trialFolder);
  });
  return naming && `${relative(out, naming)} names this run's folder`;
}
