// Finds the cells of a sky model's lines. It works on bytes, since strings for a million rows take seconds to make.
const [TAB, LINE_FEED, RETURN, SPACE, QUOTE, _HASH, OPENING, CLOSING] = Buffer.from('\t\n\r "#[]');

/** The cells of the line that was scanned last. */
export class Cells {
  readonly bytes: Buffer;
  readonly starts: number[] = [];
  readonly ends: number[] = [];

  count = 0;
  readonly #separator: number;
  /** Whether a byte needs a closer look. */
  readonly #isNotable = new Uint8Array(256);

  constructor(bytes: Buffer, separator: string) {
    this.bytes = bytes;
    this.#separator = separator.charCodeAt(0);
    for (const byte of Buffer.from(`${separator}\n\r[]#`)) this.#isNotable[byte] = 1;
  }

  /** Brackets and double quotes keep a cell together, and a `#` that starts a word starts a comment. Returns the start of the next line. */
  scan(from: number): number {
    const [{ bytes }, separator, isNotable] = [this, this.#separator, this.#isNotable];
    const isPadding = (byte: number): boolean => byte === SPACE || (byte === TAB && separator !== TAB);
    this.count = 0;

    for (let at = from; ; at++) {
      while (isPadding(bytes[at])) at++;
      let [start, isInList] = [at, false];
      const isQuoted = bytes[at] === QUOTE;
      for (; at < bytes.length; at++) {
        const byte = bytes[at];
        if (!isNotable[byte]) continue;
        if (byte === LINE_FEED || byte === RETURN) break;
        if (byte === separator) {
          if (!isInList && !(isQuoted && !this.#isClosed(start, at))) break;
        } else if (byte === OPENING || byte === CLOSING) isInList = byte === OPENING;
        else if (at === start || isPadding(bytes[at - 1])) break;
      }
      let end = at;
      while (end > start && (isPadding(bytes[end - 1]) || (isQuoted && bytes[end - 1] === QUOTE))) end--;
      while (start < end && (isPadding(bytes[start]) || bytes[start] === QUOTE)) start++;
      this.starts[this.count] = start;
      this.ends[this.count++] = end;
      if (bytes[at] === separator) continue;
      while (at < bytes.length && bytes[at] !== LINE_FEED && bytes[at] !== RETURN) at++;
      return at + 1;
    }
  }

  isEmpty(place: number): boolean {
    return place < 0 || place >= this.count || this.starts[place] === this.ends[place];
  }

  text(place: number): string {
    return this.isEmpty(place) ? '' : this.bytes.toString('utf8', this.starts[place], this.ends[place]);
  }

  #isClosed(start: number, end: number): boolean {
    return this.bytes.subarray(start + 1, end).includes(QUOTE);
  }
}
