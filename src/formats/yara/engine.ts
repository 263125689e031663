import { EvidenceError } from "../../evidence/byte_source.ts";
import type { Refusal, RuleFile } from "./compile.ts";

/** Each scan leaves some 60 KB behind in YARA-X, which only ending its thread frees. */
const SCANS_PER_THREAD = 4000;

export interface Match {
  rule: string;
  rule_file: string;
  tags: string[];
  meta: Record<string, string>;
  /** Where each of its first few strings is first met. */
  strings: { identifier: string; offset: number; length: number }[];
}

export type Request = { files: RuleFile[] } | { bytes: Uint8Array; path: string };

/** YARA-X with a set of rules, for one scan at a time. */
export class Engine implements Disposable {
  #worker?: Worker;
  #scans = 0;

  constructor(readonly files: RuleFile[], readonly signal: AbortSignal, readonly seconds = 120) {}

  /** Compiles the rules, and says which cannot be run. */
  start(): Promise<Refusal[]> {
    this.#worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    return this.#ask({ files: this.files }, [], this.signal);
  }

  /** Takes `bytes` away from the caller. Throws an {@link EvidenceError} when the scan fails. */
  async scan(bytes: Uint8Array, path: string): Promise<Match[]> {
    if (++this.#scans % SCANS_PER_THREAD === 0) this[Symbol.dispose]();
    if (!this.#worker) await this.start();
    const late = new AbortController();
    const cause = new Error(`it took more than ${this.seconds} s`);
    const timer = setTimeout(() => late.abort(cause), this.seconds * 1000);
    try {
      const signal = AbortSignal.any([this.signal, late.signal]);
      return await this.#ask({ bytes, path }, [bytes.buffer as ArrayBuffer], signal);
    } catch (error) {
      this[Symbol.dispose]();
      this.signal.throwIfAborted();
      throw new EvidenceError(`the scan failed: ${(error as Error).message}`);
    } finally {
      clearTimeout(timer);
    }
  }

  [Symbol.dispose](): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #ask<T>(request: Request, transfer: ArrayBuffer[], signal: AbortSignal): Promise<T> {
    signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    const worker = this.#worker!;
    const abort = (): void => reject(signal.reason);
    signal.addEventListener("abort", abort);
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message.replace(/^Uncaught (\w*Error: )?/, "")));
    };
    worker.postMessage(request, transfer);
    return promise.finally(() => signal.removeEventListener("abort", abort));
  }
}
