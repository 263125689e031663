const BITS = 9;
const MASK = (1 << BITS) - 1;

/** A list of numbers, one for each of millions of records. It grows without leaving old copies. */
export class Series {
  length = 0;
  readonly #blocks: Float64Array[] = [];

  push(value: number): void {
    if ((this.length & MASK) === 0) this.#blocks.push(new Float64Array(MASK + 1));
    this.#blocks[this.length >> BITS][this.length++ & MASK] = value;
  }

  at(index: number): number {
    return this.#blocks[index >> BITS][index & MASK];
  }
}
