// What `truthgate bisect ID` is to hunt, and between which commits.
import { InputError } from '../core/errors.js';
import { suggest } from '../core/suggest.js';
import { git } from '../git/git.js';
import { History, SECONDS, type Series } from '../records/history.js';
import { BUILD_TIER, entryId, MACHINE_TIER, WHOLE_TIER } from '../records/night.js';
import { Archive } from './archive.js';
import type { Quarry } from './bisect.js';
import type { Config } from './config.js';
import { lastFailure } from './failures.js';

function loadHistory({ archive }: Config, canDoWithout: boolean): History {
  try {
    return new Archive(archive).load().history;
  } catch (error) {
    if (canDoWithout) return new History();
    throw error;
  }
}

/** `id` is `TIER/ENTRY`, an entry that only one tier has or fails in, a tier, or `build`. A tier stands for its entry that failed last. */
export function findQuarry(
  config: Config,
  id: string,
  given: Partial<Pick<Quarry, 'good' | 'bad' | 'slowerThanSeconds'>>,
): Quarry {
  const history = loadHistory(config, given.good !== undefined);
  const known = history.series.filter(({ metric, tier }) => metric === SECONDS && tier !== MACHINE_TIER);
  const exact = known.filter(({ tier, entry }) => entryId(tier, entry) === id || tier === id);
  const named = exact.length > 0 ? exact : known.filter(({ entry }) => entry === id);
  const lastFailedOn = ({ nights, statuses }: Series): number => nights[statuses.lastIndexOf('failed')] ?? -1;
  const [series] = named.toSorted((a, b) => lastFailedOn(b) - lastFailedOn(a));

  const [head, ...rest] = id.split('/');
  const isTier = head === BUILD_TIER || config.tiers.some(({ name }) => name === head);
  const only = config.tiers.length === 1 ? config.tiers[0].name : undefined;
  const { tier: tierName, entry } =
    series ?? (isTier ? { tier: head, entry: rest.join('/') || WHOLE_TIER } : { tier: only, entry: id });
  const tier = config.tiers.find(({ name }) => name === tierName);
  if (!tier && tierName !== BUILD_TIER)
    throw new InputError(
      `no night has run "${id}"${
        suggest(
          id,
          known.map((each) => entryId(each.tier, each.entry)),
        ) || '; name it as TIER/ENTRY'
      }`,
    );

  const { since, lastPass } =
    series && !given.slowerThanSeconds ? lastFailure(series, history) : { since: undefined, lastPass: undefined };
  // A ref means what it does in the user's checkout, if that has it.
  const [good, bad] = [given.good, given.bad].map(
    (ref) =>
      ref && (git(config.here, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`) ?? ref),
  );
  const start = good ?? lastPass?.commit;
  if (!start) {
    const ids = known.map((each) => entryId(each.tier, each.entry));
    const why = given.slowerThanSeconds
      ? '--slower-than needs a start'
      : !series
        ? `no night has run "${id}"${suggest(id, ids)}`
        : since
          ? `${id} has never passed`
          : `${id} has never failed`;
    throw new InputError(`${why}; name a commit at which it was right with --good`);
  }
  return {
    tier,
    entry: entry === WHOLE_TIER ? undefined : entry,
    good: start,
    bad: bad ?? (good ? undefined : since?.commit),
    slowerThanSeconds: given.slowerThanSeconds,
  };
}
