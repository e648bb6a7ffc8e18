export interface Candidate {
  left: number;
  right: number;
  distance: number;
}

/**
 * Pairs items one to one. The nearest candidates pair first; pairs are then rearranged wherever that makes room
 * for one more, so no matching is larger.
 */
export function matchOneToOne(candidates: readonly Candidate[]): Candidate[] {
  const byLeft = new Map<number, Candidate>();
  const byRight = new Map<number, Candidate>();
  const options = new Map<number, Candidate[]>();
  const pair = (candidate: Candidate): void => {
    byLeft.set(candidate.left, candidate);
    byRight.set(candidate.right, candidate);
  };
  for (const candidate of candidates.toSorted(
    (a, b) => a.distance - b.distance || a.left - b.left || a.right - b.right,
  )) {
    options.get(candidate.left)?.push(candidate) ?? options.set(candidate.left, [candidate]);
    if (!byLeft.has(candidate.left) && !byRight.has(candidate.right)) pair(candidate);
  }

  // What a failed search reached can never lead to a free item, so no later search enters it.
  const exhausted = new Set<number>();
  const makeRoom = (start: number): void => {
    const reachedBy = new Map<number, Candidate>();
    const queue = [start];
    for (const left of queue) {
      for (const candidate of options.get(left) ?? []) {
        if (reachedBy.has(candidate.right) || exhausted.has(candidate.right)) continue;
        reachedBy.set(candidate.right, candidate);
        const holder = byRight.get(candidate.right);
        if (holder) {
          queue.push(holder.left);
          continue;
        }
        for (let link: Candidate | undefined = candidate; link; ) {
          const released = byLeft.get(link.left);
          pair(link);
          link = released && reachedBy.get(released.right);
        }
        return;
      }
    }
    for (const right of reachedBy.keys()) exhausted.add(right);
  };
  for (const left of options.keys()) if (!byLeft.has(left)) makeRoom(left);
  return [...byLeft.values()].sort((a, b) => a.left - b.left);
}
