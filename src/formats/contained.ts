// Runs a library on evidence in a thread of its own, where a loop or a flood ends only that thread.
import { parentPort, Worker, workerData } from "node:worker_threads";
import { EvidenceError } from "../evidence/byte_source.ts";

const HEAP_MEGABYTES = 768;
const QUIET_SECONDS = 60;

type Note<T> = { item: T } | { end: string | null };

/**
 * Starts `module`, which calls {@link produce}, and gives `take` each thing that it makes. The result
 * is why it stopped early, if it did; what was taken until then stands.
 */
export async function contained<T>(
  module: URL,
  path: string,
  take: (item: T) => void,
  signal?: AbortSignal,
  quietSeconds: number = QUIET_SECONDS,
): Promise<string | undefined> {
  signal?.throwIfAborted();
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MEGABYTES };
  const worker = new Worker(module, { workerData: path, resourceLimits, env: {} });
  const { promise, resolve, reject } = Promise.withResolvers<string | undefined>();
  // Counted in ticks, so that time in which this thread was too busy to listen does not count.
  let quiet = 0;
  const clock = setInterval(() => {
    if (signal?.aborted) reject(signal.reason);
    if (++quiet >= quietSeconds) resolve(`its reader was stuck for ${quietSeconds} seconds`);
  }, 1000);
  worker.on("message", (note: Note<T>) => {
    quiet = 0;
    if ("end" in note) resolve(note.end ?? undefined);
    else Promise.try(take, note.item).catch(reject);
  });
  worker.on("error", (error: Error) => resolve(`its reader stopped: ${error.message}`));
  try {
    return await promise;
  } finally {
    clearInterval(clock);
    worker.terminate();
  }
}

/** The thread's side of {@link contained}. */
export function produce<T>(make: (path: string) => Iterable<T>): void {
  const send = (note: Note<T>): void => parentPort!.postMessage(note);
  try {
    for (const item of make(workerData)) send({ item });
    send({ end: null });
  } catch (error) {
    const known = error instanceof EvidenceError;
    send({ end: known ? error.message : `its reader stopped: ${reasonOf(error)}` });
  }
}

/** The start of what a library threw, which may go on with our own path or a dump of the file. */
export function reasonOf(error: unknown): string {
  return String(error instanceof Error ? error.message : error).split(/\n|: \//, 1)[0].slice(
    0,
    120,
  );
}
