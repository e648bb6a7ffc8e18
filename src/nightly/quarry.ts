// What `truthgate bisect ID` is to hunt, and between which commits.
import { InputError } from '../core/errors.js';
import { suggest } from '../core/suggest.js';
import { git } from '../git/git.js';
import { SECONDS } from '../records/history.js';
import { BUILD_TIER, entryId, MACHINE_TIER, WHOLE_TIER } from '../records/night.js';
import { Archive } from './archive.js';
import type { Quarry } from './bisect.js';
import type { Config } from './config.js';
import { lastFailure } from './failures.js';

/** `id` is `TIER/ENTRY`, an entry that only one tier has or fails in, a tier, or `build`. */
export function findQuarry(
  config: Config,
  id: string,
  given: Partial<Pick<Quarry, 'good' | 'bad' | 'slowerThanSeconds'>>,
): Quarry {
  const { history } = new Archive(config.archive).load();
  const known = history.series.filter(({ metric, tier }) => metric === SECONDS && tier !== MACHINE_TIER);
  const exact = known.filter(({ tier, entry }) => entryId(tier, entry) === id);
  const named = exact.length > 0 ? exact : known.filter(({ entry }) => entry === id);
  const [series] = named.toSorted(
    (a, b) =>
      b.statuses.lastIndexOf('failed') - b.statuses.length - (a.statuses.lastIndexOf('failed') - a.statuses.length),
  );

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
  if (!start)
    throw new InputError(
      `the history shows no pass of ${id} before a failure; name a commit at which it was right with --good`,
    );
  return {
    tier,
    entry: entry === WHOLE_TIER ? undefined : entry,
    good: start,
    bad: bad ?? (good ? undefined : since?.commit),
    slowerThanSeconds: given.slowerThanSeconds,
  };
}
