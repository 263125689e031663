/** Which records of a journal belong to each `$MFT` entry, with no list kept for any of them. */
export class Chains {
  readonly #previous: Int32Array;
  readonly #last = new Map<number, number>();

  /** `entryOf` gives -1 for a record that belongs to none. */
  constructor(length: number, entryOf: (index: number) => number) {
    this.#previous = new Int32Array(length);
    for (let index = 0; index < length; index++) {
      const entry = entryOf(index);
      if (entry < 0) continue;
      this.#previous[index] = this.#last.get(entry) ?? -1;
      this.#last.set(entry, index);
    }
  }

  get entries(): Iterable<number> {
    return this.#last.keys();
  }

  /** The records of every file that has held an entry, oldest first. */
  recordsOf(entry: number): number[] {
    const records: number[] = [];
    for (let at = this.#last.get(entry) ?? -1; at >= 0; at = this.#previous[at]) records.push(at);
    return records.reverse();
  }
}
