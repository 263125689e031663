import { availableParallelism } from "node:os";
import { Worker } from "bullmq";
import { attempt, causeOf } from "../custody/files.ts";
import { examineHost } from "./examine.ts";
import { accept, queueName } from "./job.ts";
import { connect } from "./redis.ts";
import { type Settings, termsOf } from "./terms.ts";

export interface WorkerOptions extends Settings {
  queue: string;
  /** The folders below which it reads evidence and writes runs. */
  roots: string[];
  /** How many hosts are examined at once. Without it, one for each core. */
  jobs?: number;
  log(line: string): void;
}

// Taking a live worker for dead only costs the work twice, since one run alone can land.
const STALLING = { lockDuration: 10_000, stalledInterval: 2000, maxStalledCount: 5 };

/** Examines the hosts on a queue, for as long as the process lives. */
export async function work(options: WorkerOptions): Promise<void> {
  const { log } = options;
  const roots = options.roots.map((root) =>
    attempt(`use the root ${root}`, () => Deno.realPathSync(root))
  );
  const terms = termsOf(options);
  const { client, address } = await connect(options.queue);
  const worker = new Worker(queueName(terms), async ({ data }) => {
    const task = accept(data, terms, roots);
    log(`Examining ${task.name}`);
    await examineHost(task, options);
    log(`Finished ${task.name}`);
  }, {
    ...STALLING,
    connection: client,
    concurrency: options.jobs ?? availableParallelism(),
    runRetryDelay: 1000,
    autorun: false,
  });
  let lastTrouble = "";
  worker.on("failed", (_, error) => log(causeOf(error)));
  worker.on("error", ({ message }) => {
    if (message !== lastTrouble) log(`The queue at ${address}: ${lastTrouble = message}`);
  });
  log(`Waiting for hosts on ${address}, with key ${terms.key.name.id}`);
  await worker.run();
}
