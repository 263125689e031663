import { availableParallelism } from "node:os";
import project from "../../deno.json" with { type: "json" };
import type { Services } from "../clerk/agent_link.ts";
import { isWithin, realTarget } from "../clerk/paths.ts";
import { causeOf } from "../custody/files.ts";
import { type FleetSeal, verifyHost } from "../custody/fleet.ts";
import { readSealed } from "../custody/sealed_files.ts";
import { CENSUS, FLEET_FORMATS, hostPath, SUMMARY } from "../custody/fleet_layout.ts";
import { ownKeyFile } from "../custody/key_file.ts";
import { REPORT } from "../custody/layout.ts";
import { parseStored, Rejection } from "../custody/rejection.ts";
import { trustIn } from "../custody/trust.ts";
import { renderHtml } from "../report/html.ts";
import { Census } from "./census.ts";
import { examineHost, type Task } from "./examine.ts";
import { claimFolder, closeForWork, landed, openForWork, sealFolder } from "./folder.ts";
import { type Host, listHosts } from "./hosts.ts";
import { type HostRow, rowOf, unexaminedRow } from "./ranking.ts";
import { composeFleet } from "./report.ts";
import { summarise, type Summary } from "./summary.ts";
import { type Settings, type Terms, termsOf, ticketFor } from "./terms.ts";

export interface FleetOptions extends Settings, Pick<Services, "progress"> {
  /** A new folder, or that of a fleet to resume. */
  out: string;
  /** How many hosts are examined at once here. Without it, one for each core. */
  jobs?: number;
  /** The URL of a Redis or Valkey server, whose workers then examine the hosts. */
  queue?: string;
  /** Among the fleets on that queue, the lowest number goes first. */
  priority?: number;
  /** Hosts to examine before the others. */
  first?: string[];
}

export interface SealedFleet {
  folder: string;
  summary: Summary;
  seal: FleetSeal;
}

/** The hosts that have no run yet, in the order to take them, and whom to tell of each. */
export interface Backlog {
  tasks: Task[];
  /** The host has its run or, with a `failure`, will have none. */
  settle(name: string, failure?: string): void;
  /** Shows how the work is going. */
  say(text: string): void;
}

/** What is remembered of a run. The rest is read again when it is needed. */
interface Admitted {
  row: HostRow;
  seals: Record<string, string>;
  censusSha256: string;
}

/** Investigates each entry of a folder as one host, and seals the runs and a report as one. */
export async function investigateFleet(
  folder: string,
  options: FleetOptions,
): Promise<SealedFleet> {
  const out = realTarget(options.out);
  const hosts = inOrder(listHosts(folder), options.first ?? []);
  ensureApart([realTarget(folder), ...hosts.map(({ path }) => path)], out, options);
  const terms = termsOf(options);
  const tasks = new Map(hosts.map((host) => [
    host.name,
    { name: host.name, evidence: host.path, out, ticket: ticketFor(host, terms) },
  ]));
  await using queue = options.queue === undefined
    ? undefined
    : await (await import("./queue.ts")).openQueue(options.queue, terms);
  using _claim = claimFolder(out);

  const runs = new Map<string, Admitted>();
  const failures = new Map<string, string>();
  const say = (text: string): void => {
    const done = runs.size + failures.size;
    options.progress?.(`${done} of ${tasks.size} hosts: ${text}`, done, tasks.size);
  };
  const settle = (name: string, failure?: string): void => {
    if (failure === undefined) runs.set(name, admit(out, name, tasks.get(name), terms));
    else failures.set(name, failure);
    say(name);
  };
  for (const name of landed(out)) settle(name);
  const waiting = [...tasks.values()].filter(({ name }) => !runs.has(name) && !failures.has(name));
  const backlog = { tasks: waiting, settle, say };
  if (backlog.tasks.length > 0) {
    openForWork(out);
    await (queue ? queue.dispatch(backlog, options) : workHere(backlog, options));
  }
  closeForWork(out);
  // A worker that was given up on may have finished after all.
  for (const name of landed(out)) if (failures.delete(name)) settle(name);

  if (runs.size > 0) return seal(out, hosts, runs, failures, terms);
  const [[name, failure]] = failures;
  throw new Error(`No host could be examined. ${name}: ${failure}`);
}

/** The largest go first, so that no core is left alone with one at the end. */
function inOrder(hosts: Host[], first: string[]): Host[] {
  const unknown = first.find((name) => !hosts.some((host) => host.name === name));
  if (unknown !== undefined) throw new Error(`--first names ${unknown}, which is not a host here.`);
  const urgency = ({ name }: Host): number => Number(first.includes(name));
  return hosts.toSorted((a, b) => urgency(b) - urgency(a) || b.size - a.size);
}

function ensureApart(evidence: string[], out: string, { keyFile, passwordFile }: Settings): void {
  const apart = {
    "The fleet's folder": out,
    "The key": keyFile ?? ownKeyFile(),
    "The password file": passwordFile,
  };
  for (const [what, path] of Object.entries(apart)) {
    if (path !== undefined && evidence.some((root) => isWithin(root, realTarget(path)))) {
      throw new Error(`${what} ${path} lies inside the evidence. Keep it in another folder.`);
    }
  }
}

async function workHere({ tasks, settle }: Backlog, options: FleetOptions): Promise<void> {
  const waiting = tasks.values();
  const lane = async (): Promise<void> => {
    for (const task of waiting) {
      settle(task.name, await examineHost(task, options).then(() => undefined, causeOf));
    }
  };
  const length = Math.min(options.jobs ?? availableParallelism(), tasks.length);
  await Promise.all(Array.from({ length }, lane));
}

/** Takes a run into the fleet only if it is intact, and of this evidence under these terms. */
function admit(out: string, name: string, task: Task | undefined, { key }: Terms): Admitted {
  const refusal = (why: string): Error =>
    new Error(`Cannot go on in ${out}: ${why}. Give --out a new folder, or move that run away.`);
  if (!task) throw refusal(`${hostPath(name)} is not the run of any host in this evidence`);
  try {
    const run = verifyHost(out, name, trustIn(key));
    const censusSha256 = run.seal.files[CENSUS];
    if (readCensus(out, name, censusSha256).ticket === task.ticket) {
      return { row: rowOf(name, run), seals: run.seals, censusSha256 };
    }
  } catch (error) {
    throw error instanceof Rejection ? refusal(error.message) : error;
  }
  throw refusal(`${hostPath(name)} was made from other evidence, settings or rules`);
}

function readCensus(out: string, name: string, hash: string): Census {
  const path = hostPath(name, CENSUS);
  return parseStored(Census, readSealed(out, path, hash), path);
}

function seal(
  out: string,
  hosts: Host[],
  runs: Map<string, Admitted>,
  failures: Map<string, string>,
  { key }: Terms,
): SealedFleet {
  const rows = hosts.map(({ name, parts }) =>
    runs.has(name) ? { ...runs.get(name)!.row, parts } : unexaminedRow(name, failures.get(name)!)
  );
  const summary = summarise(rows, (name) => readCensus(out, name, runs.get(name)!.censusSha256));
  const reports = {
    [SUMMARY]: `${JSON.stringify(summary, null, 2)}\n`,
    [REPORT]: renderHtml(composeFleet(summary, key.name)),
  };
  const seals = runs.values().flatMap(({ seals }) => Object.entries(seals));
  const unsealed = {
    format: FLEET_FORMATS.seal,
    version: project.version,
    key: key.name,
    public_key: key.publicKey,
    complete: summary.complete,
    hosts: [...runs.keys()].sort(),
    unexamined: [...failures.keys()].sort(),
    files: Object.fromEntries(seals),
  };
  return { folder: out, summary, seal: sealFolder(out, unsealed, reports, key) };
}
