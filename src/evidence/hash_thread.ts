// SHA-256 on another core. One thread serves every digest, and ends when none has been open a while.
import type { DiskPlace } from "./byte_source.ts";

/** More for a digest, or `null` for its end. Parts are passed over once `dropped` is set. */
export interface Order {
  id: number;
  part: Uint8Array | DiskPlace[] | null;
  dropped: Int32Array;
}

export interface ThreadDigest extends Disposable {
  /** Settles when the thread is done with the part. Memory must be shared. */
  update(part: Uint8Array | DiskPlace[]): Promise<unknown>;
  digest(): Promise<string>;
}

/** Until this much has been asked for, starting the thread costs more than it takes over. */
const WORTH_STARTING = 48 * 1024 * 1024;
const WORTH_SENDING = 1024 * 1024;
const LINGER_MS = 50;

let thread: Thread | undefined;
let asked = 0;

/** A digest of `size` bytes on the thread, unless it is quicker to hash them here. */
export function digestOnThread(size: number): ThreadDigest | undefined {
  if (size < WORTH_SENDING || (asked += size) < WORTH_STARTING) return undefined;
  return (thread ??= new Thread()).open();
}

class Thread {
  readonly #worker = new Worker(new URL("./hash_worker.ts", import.meta.url), { type: "module" });
  readonly #waiting: PromiseWithResolvers<string>[] = [];
  #failure?: Error;
  #lastId = 0;
  #open = 0;
  #lingering?: ReturnType<typeof setTimeout>;

  constructor() {
    this.#worker.onmessage = ({ data }) => {
      const { resolve, reject } = this.#waiting.shift()!;
      if (data instanceof Error) reject(data);
      else resolve(data);
    };
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#failure = new Error(`the hashing thread failed: ${event.message}`);
      for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
      this.#end();
    };
  }

  open(): ThreadDigest {
    const [id, dropped] = [++this.#lastId, new Int32Array(new SharedArrayBuffer(4))];
    let digest: Promise<string> | undefined;
    const end = (): Promise<string> => digest ??= this.#send({ id, part: null, dropped });
    clearTimeout(this.#lingering);
    this.#open++;
    return {
      update: (part) => this.#send({ id, part, dropped }),
      digest: end,
      [Symbol.dispose]: (): void => {
        Atomics.store(dropped, 0, 1);
        end();
        if (--this.#open === 0) this.#lingering = setTimeout(() => this.#end(), LINGER_MS);
      },
    };
  }

  #send(order: Order): Promise<string> {
    const answer = Promise.withResolvers<string>();
    // A part's failure comes again with the digest, so only that has to be awaited.
    answer.promise.catch(() => {});
    if (this.#failure) answer.reject(this.#failure);
    else {
      this.#waiting.push(answer);
      this.#worker.postMessage(order);
    }
    return answer.promise;
  }

  #end(): void {
    this.#worker.terminate();
    if (thread === this) [thread, asked] = [undefined, 0];
  }
}
