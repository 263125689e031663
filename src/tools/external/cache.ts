import type { Context } from "../context.ts";
import type { Job } from "../job.ts";

const caches = new WeakMap<Job, Map<string, Promise<unknown>>>();

/** Does `work` once a run for each `key`. Work that failed, or was cancelled, is tried again. */
export function remembered<T>({ job }: Context, key: string, work: () => Promise<T>): Promise<T> {
  const cache = caches.getOrInsertComputed(job, () => new Map());
  return cache.getOrInsertComputed(key, () =>
    work().catch((error: unknown) => {
      cache.delete(key);
      throw error;
    })) as Promise<T>;
}
