import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { engage, type InvestigateOptions } from "../clerk/investigate.ts";
import type { AddFiles } from "../clerk/sealing.ts";
import { attempt } from "../custody/files.ts";
import { CENSUS, FLEET_FORMATS, hostPath, WORK } from "../custody/fleet_layout.ts";
import { wellFormed } from "../custody/json.ts";
import { AUDIT } from "../custody/layout.ts";
import { indicatorsOf } from "../report/indicators.ts";
import { addReport } from "../report/run_report.ts";
import { type Census, type Listing, takeCensus } from "./census.ts";
import type { Settings } from "./terms.ts";

/** One host to examine. */
export interface Task {
  name: string;
  evidence: string;
  /** The fleet's folder. */
  out: string;
  ticket: string;
}

/**
 * Gives a host its run, unless it has one. The run is made in a folder of its own and moved into
 * place once it is sealed. A folder cannot be moved onto a full one, so of any number of attempts,
 * on any number of machines, exactly one lands.
 */
export async function examineHost(task: Task, settings: Settings): Promise<void> {
  const place = join(task.out, hostPath(task.name));
  if (existsSync(place)) return;
  const draft = join(task.out, WORK, crypto.randomUUID());
  try {
    await investigateInto(draft, task, settings);
    // The log is a draft's first file. Without it, the draft was cleared away while this stalled.
    if (!existsSync(join(draft, AUDIT))) throw new Error("The fleet was sealed without this run.");
    attempt(`move the run to ${place}`, () => Deno.renameSync(draft, place));
  } catch (error) {
    if (!existsSync(place)) throw error;
  } finally {
    if (existsSync(draft)) rmSync(draft, { recursive: true, force: true });
  }
}

async function investigateInto(out: string, task: Task, settings: Settings): Promise<void> {
  let listing: Listing = { names: [], items: [], arrivals: [], unfinished: [] };
  const addFiles: AddFiles = (run) => {
    const { unfinished: _, ...listed } = listing;
    const census: Census = {
      format: FLEET_FORMATS.census,
      ticket: task.ticket,
      ...listed,
      indicators: indicatorsOf(run.leaves).map(({ type, value }) => ({ type, value })),
    };
    return { ...addReport(run), [CENSUS]: JSON.stringify(wellFormed(census)) };
  };
  const options: InvestigateOptions = {
    ...settings,
    evidence: task.evidence,
    out,
    // The fleet shows its own progress, in hosts.
    progress: undefined,
    loadAddFiles: () => Promise.resolve(addFiles),
  };
  const { agent, finish } = await engage(options, "policy");
  const { seal } = await finish(async () => {
    const conclusion = await agent.investigate();
    // Afterwards, so that the findings are those of `investigate`, down to their `seq`.
    listing = await takeCensus(agent);
    return { ...conclusion, unfinished: [...conclusion.unfinished, ...listing.unfinished] };
  });
  if (existsSync(join(out, CENSUS))) return;
  throw new Error(seal.unfinished.join(" ") || `its run was sealed without ${CENSUS}`);
}
