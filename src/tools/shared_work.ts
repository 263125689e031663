import { setTimeout } from "node:timers/promises";

/** How long work that was told to stop is waited for. */
const WIND_DOWN_MS = 5000;

/**
 * Calls share what they parse, so stopping one call's work could fail another that waits for the
 * same source. A cancelled call therefore returns at once, and its work stops when no call is left.
 */
export class SharedWork {
  #stop = new AbortController();
  #stopped: Promise<unknown> = Promise.resolve();
  #callers = 0;
  readonly #running = new Set<Promise<unknown>>();

  async run<T>(caller: AbortSignal, work: (signal: AbortSignal) => T | Promise<T>): Promise<T> {
    this.#callers++;
    try {
      await unlessAborted(caller, () => this.#stopped);
      return await unlessAborted(caller, () => {
        const running: Promise<T> = Promise.try(work, this.#stop.signal)
          .finally(() => this.#running.delete(running));
        this.#running.add(running);
        return running;
      });
    } finally {
      if (--this.#callers === 0 && this.#running.size > 0) this.#abandon();
    }
  }

  #abandon(): void {
    this.#stop.abort(new Error("it was cancelled"));
    this.#stop = new AbortController();
    const patience = setTimeout(WIND_DOWN_MS, 0, { ref: false });
    this.#stopped = Promise.race([Promise.allSettled(this.#running), patience]);
    this.#running.clear();
  }
}

export function unlessAborted<T>(signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    Promise.try(work).then(resolve, reject);
  });
}
