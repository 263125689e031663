// Hands hosts to workers. The fleet's folder says which are done, and the queue is only a means:
// whatever the server forgets is sent again.
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Backlog, FleetOptions } from "./fleet.ts";
import { landed } from "./folder.ts";
import { type Job, jobFor, queueName } from "./job.ts";
import { connect } from "./redis.ts";
import type { Terms } from "./terms.ts";

interface FleetQueue extends AsyncDisposable {
  /** Returns when every host has been settled. */
  dispatch(backlog: Backlog, options: FleetOptions): Promise<void>;
}

const POLL_MS = 500;
const USUAL_PRIORITY = 100;
const LOWEST_PRIORITY = 2 ** 21 - 1;

export async function openQueue(url: string, terms: Terms): Promise<FleetQueue> {
  const { client, address } = await connect(url);
  const queue = new Queue<Job>(queueName(terms), { connection: client });
  // A lost connection shows as progress, and any other fault fails the command that met it.
  queue.on("error", () => {});
  let resend = true;
  client.on("ready", () => resend = true);

  async function dispatch({ tasks, settle, say }: Backlog, options: FleetOptions): Promise<void> {
    const { priority = USUAL_PRIORITY, first = [] } = options;
    const pending = new Map(tasks.map((task) => jobFor(task, terms)).map((job) => [job.hmac, job]));
    const failed = async () =>
      (await queue.getFailed()).filter((job) => pending.has(job?.id ?? ""));
    // A job's id is its HMAC, so one that the server still has is not added twice.
    const send = () =>
      queue.addBulk([...pending].map(([jobId, data]) => ({
        name: "host",
        data,
        opts: {
          jobId,
          priority: first.includes(data.name) ? 1 : Math.min(priority, LOWEST_PRIORITY),
          removeOnComplete: true,
        },
      })));

    client.on("reconnecting", () => say(`waiting for the queue at ${address}`));
    for (const earlier of await failed()) await earlier.remove();
    while (true) {
      const done = landed(tasks[0].out);
      for (const [id, { name }] of pending) if (done.has(name) && pending.delete(id)) settle(name);
      for (const job of await failed()) {
        const { name } = pending.get(job.id!)!;
        pending.delete(job.id!);
        settle(name, job.failedReason);
        await job.remove();
      }
      if (pending.size === 0) return;
      const { active, prioritized, waiting } = await queue.getJobCounts();
      if (resend || active + prioritized + waiting === 0) {
        resend = false;
        await send();
      } else if (active === 0) say("waiting for a worker with the same key and options");
      await sleep(POLL_MS);
    }
  }

  return {
    dispatch,
    async [Symbol.asyncDispose](): Promise<void> {
      await queue.close();
      client.disconnect();
    },
  };
}
