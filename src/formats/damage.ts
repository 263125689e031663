const MAX_CAUSES = 5;

/** Counts what a parser had to pass over, so that damage stays local and is still reported. */
export class Damage {
  readonly #causes = new Map<string, { count: number; first?: string }>();

  /** `cause` is the same for every case of its kind; `where` tells the first of them apart. */
  add(cause: string, where?: string): void {
    const known = this.#causes.get(cause);
    if (known) known.count++;
    else this.#causes.set(cause, { count: 1, first: where });
  }

  /** One phrase a cause, such as `record fails its fixup (3 times, first at entry 70)`. */
  get problems(): string[] {
    const all = [...this.#causes].map(([cause, { count, first }]) => {
      const where = first && `${count > 1 ? "first " : ""}at ${first}`;
      const detail = [count > 1 && `${count} times`, where].filter(Boolean).join(", ");
      return detail ? `${cause} (${detail})` : cause;
    });
    const rest = all.length - MAX_CAUSES;
    return rest > 0 ? [...all.slice(0, MAX_CAUSES), `${rest} other causes`] : all;
  }
}
