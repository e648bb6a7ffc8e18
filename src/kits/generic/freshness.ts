import { match } from '../../io/glob.js';
import { stampOf } from '../../io/tree.js';

/**
 * Notes what the patterns match before a program runs. The returned function names one for which the program then
 * wrote nothing, since what an earlier step or run left must not pass for its work.
 */
export async function watchForStale(
  patterns: readonly string[],
  folder: string,
): Promise<() => Promise<string | undefined>> {
  const snapshot = async (pattern: string): Promise<string> =>
    (await match(pattern, folder)).map((path) => stampOf(path)).join();
  const before = await Promise.all(patterns.map(snapshot));
  return async () => {
    for (const [index, pattern] of patterns.entries())
      if (before[index] && before[index] === (await snapshot(pattern))) return pattern;
    return undefined;
  };
}
