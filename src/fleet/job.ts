// What travels on the queue: names, and proof that a holder of the key sent them.
import { basename, isAbsolute } from "node:path";
import { z } from "zod";
import { isWithin, realTarget } from "../clerk/paths.ts";
import { FLEET_FORMATS, isFleet } from "../custody/fleet_layout.ts";
import type { Task } from "./examine.ts";
import { hostAt } from "./hosts.ts";
import { type Terms, ticketFor } from "./terms.ts";

const Path = z.string().refine(isAbsolute);

const Job = z.strictObject({
  format: z.literal(FLEET_FORMATS.job),
  name: z.string().refine((name) => name === basename(name) && !/^\.{0,2}$/.test(name)),
  evidence: Path,
  out: Path,
  ticket: z.string(),
  hmac: z.string(),
});
export type Job = z.infer<typeof Job>;

/** Each set of terms has its own queue, so no worker meets a job that it would do differently. */
export function queueName(terms: Terms): string {
  return `probative-${terms.vouch("queue").slice(0, 16)}`;
}

export function jobFor({ name, evidence, out, ticket }: Task, terms: Terms): Job {
  const job = { format: FLEET_FORMATS.job, name, evidence, out, ticket };
  return { ...job, hmac: terms.vouch(job) };
}

/** The task in a job, if a worker with these terms and these real roots may do it. */
export function accept(data: unknown, terms: Terms, roots: string[]): Task {
  const refusal = (why: string): Error => new Error(`The worker refused the job: ${why}.`);
  const job = Job.safeParse(data).data;
  if (!job) throw refusal(`it is not in the format ${FLEET_FORMATS.job}`);
  const [evidence, out] = [job.evidence, job.out].map((given) => {
    const path = realTarget(given);
    if (roots.some((root) => isWithin(root, path))) return path;
    throw refusal(`${given} lies outside its roots. Start it with a --root that holds that path`);
  });
  if (job.hmac !== jobFor(job, terms).hmac) throw refusal("it was not sent with this key");
  if (!isFleet(out)) throw refusal(`it finds no fleet in ${job.out}. Mount that folder there`);
  if (job.ticket !== ticketFor(hostAt(job.name, evidence), terms)) {
    throw refusal(`the files that it sees in ${job.evidence} are not those that fleet listed`);
  }
  return { name: job.name, evidence, out, ticket: job.ticket };
}
