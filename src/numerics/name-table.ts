const FNV_PRIME = 16_777_619;
/** The most bytes that UTF-8 needs for a UTF-16 unit. */
const MOST_BYTES_PER_UNIT = 3;

/** The same values at the start of a longer array. */
export function grown<Values extends Int32Array | Uint32Array | Float64Array>(values: Values, length: number): Values {
  const longer = new (values.constructor as new (length: number) => Values)(length);
  longer.set(values);
  return longer;
}

/** Numbers names in the order that they are met. Unlike a Map of millions of strings, it gives the garbage collector no work. */
export class NameTable {
  size = 0;
  #bytes = Buffer.alloc(1 << 16);
  /** Where each name starts, and then where the next one will. */
  #starts = new Uint32Array(1024);
  /** Pairs of a hash and the number of its name plus 1. At most half are in use. */
  #slots = new Int32Array(2 * 2048);

  numberOf(name: string): number {
    const start = this.#starts[this.size];
    const room = start + MOST_BYTES_PER_UNIT * name.length;
    if (room > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * room);
    const [bytes, slots, starts] = [this.#bytes, this.#slots, this.#starts];
    const end = start + bytes.write(name, start);
    let hash = 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], FNV_PRIME);
    hash ^= hash >>> 15;

    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] > 0; slot = (slot + 2) & mask) {
      const known = slots[slot + 1] - 1;
      if (slots[slot] === hash && bytes.compare(bytes, starts[known], starts[known + 1], start, end) === 0)
        return known;
    }
    slots[slot] = hash;
    slots[slot + 1] = ++this.size;
    if (this.size === starts.length) this.#grow();
    this.#starts[this.size] = end;
    return this.size - 1;
  }

  nameOf(number: number): string {
    return this.#bytes.toString(undefined, this.#starts[number], this.#starts[number + 1]);
  }

  names(): string[] {
    return Array.from({ length: this.size }, (_, number) => this.nameOf(number));
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] << 1) & mask;
      while (slots[slot + 1] > 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.#slots = slots;
    this.#starts = grown(this.#starts, 2 * this.#starts.length);
  }
}
