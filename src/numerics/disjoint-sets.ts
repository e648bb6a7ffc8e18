/** Union-find over 0 to size - 1. */
export class DisjointSets {
  readonly #parents: Int32Array;

  constructor(size: number) {
    this.#parents = new Int32Array(size);
    for (let item = 0; item < size; item++) this.#parents[item] = item;
  }

  find(start: number): number {
    const parents = this.#parents;
    let item = start;
    while (parents[item] !== item) {
      parents[item] = parents[parents[item]];
      item = parents[item];
    }
    return item;
  }

  /** A set is named by its smallest item. */
  join(first: number, second: number): void {
    const a = this.find(first);
    const b = this.find(second);
    this.#parents[Math.max(a, b)] = Math.min(a, b);
  }
}
