import { groupBy } from '../core/group.js';

export interface Candidate {
  left: number;
  right: number;
  /** Positive. */
  worth: number;
}

/** A chain of moves: `taken` is paired, which displaces the left item that held its right, and so on back. */
interface Move<Pair> {
  taken: Pair;
  before?: Move<Pair>;
  gain: number;
}

/** Smaller gains are rounding, and following them could go round in a circle. */
const LEAST_GAIN = 1e-12;

/** The one-to-one pairs of greatest total worth. Left items join one at a time, each by the chain that gains most. */
export function matchOneToOne<Pair extends Candidate>(candidates: readonly Pair[]): Pair[] {
  const options = groupBy(candidates, (candidate) => candidate.left);
  const holders = new Map<number, Pair>();

  for (const newcomer of options.keys()) {
    let best: Move<Pair> | undefined;
    const gains = new Map<number, number>();
    const queue: { left: number; before?: Move<Pair> }[] = [{ left: newcomer }];
    for (const { left, before } of queue) {
      for (const taken of options.get(left) ?? []) {
        const reach = (before?.gain ?? 0) + taken.worth;
        // The earlier pairs were the best possible, so a displaced item can at most win back what it loses.
        if (reach <= (best?.gain ?? 0) || reach <= (gains.get(taken.right) ?? 0) + LEAST_GAIN) continue;
        gains.set(taken.right, reach);
        const holder = holders.get(taken.right);
        const move = { taken, before, gain: reach - (holder?.worth ?? 0) };
        if (move.gain > (best?.gain ?? 0)) best = move;
        if (holder) queue.push({ left: holder.left, before: move });
      }
    }
    for (let move = best; move; move = move.before) holders.set(move.taken.right, move.taken);
  }
  return [...holders.values()].sort((a, b) => a.left - b.left);
}
