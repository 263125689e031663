import { sha256 } from "../crypto/digest.ts";
import { bisect } from "../evidence/bisect.ts";

/**
 * Counts texts in eight bytes each, since a thousand hosts can list millions that all differ. A
 * text stands as 52 bits of its hash, which a number holds exactly.
 */
export class Tally {
  #ids = new Float64Array(1024);
  #length = 0;
  #sorted = true;

  add(text: string): void {
    if (this.#length === this.#ids.length) {
      this.#ids = new Float64Array(this.#ids.buffer.transfer(2 * this.#ids.byteLength));
    }
    this.#ids[this.#length++] = idOf(text);
    this.#sorted = false;
  }

  count(text: string): number {
    if (!this.#sorted) this.#ids.subarray(0, this.#length).sort();
    this.#sorted = true;
    const id = idOf(text);
    const below = (bound: number): number => bisect(this.#length, (at) => this.#ids[at] < bound);
    return below(id + 1) - below(id);
  }
}

function idOf(text: string): number {
  return parseInt(sha256(text).slice(0, 13), 16);
}
