import { Buffer } from "node:buffer";
import { z } from "zod";
import { type Coverage, isGap } from "../guard/coverage.ts";
import type { BinaryRun, Context } from "./context.ts";
import type { Inventory } from "./inventory.ts";
import type { Job } from "./job.ts";
import type { Observation } from "./observation.ts";
import type { ToolResult } from "./result.ts";
import { type SharedWork, unlessAborted } from "./shared_work.ts";
import type { Source } from "./source.ts";
import { ArgumentError, BlockedError, type Call, type Found } from "./tool.ts";

/** What a call is given, and what bounds it. */
export interface Setting {
  job: Job;
  inventory: Inventory;
  seconds: number;
  /** Of the result as JSON. A longer one is paged. */
  bytes: number;
  signal?: AbortSignal;
  /** Unset for a call that reads no evidence itself. */
  shared?: SharedWork;
  /** Takes a row for the run's coverage. */
  cover(row: Coverage): void;
  progress(text: string, done: number, total: number): void;
}

export interface Invocation {
  call: Call;
  result: ToolResult;
  /** Why there is an error. All but `tool` are the caller's doing. */
  fault?: "arguments" | "blocked" | "cancelled" | "tool";
  duration_ms: number;
  runs: BinaryRun[];
}

type Gap = ToolResult["gaps"][number];

/** The one way that a tool is run: it validates the arguments, and bounds time and output. */
export async function invoke(call: Call, setting: Setting): Promise<Invocation> {
  const started = performance.now();
  const gaps = new Map<string, Gap>();
  const runs: BinaryRun[] = [];
  const deadline = new AbortController();
  const late = new Error(`it did not finish in ${setting.seconds} s`);
  const timer = setTimeout(() => deadline.abort(late), setting.seconds * 1000);
  const caller = AbortSignal.any([deadline.signal, ...setting.signal ? [setting.signal] : []]);
  const note = ({ source, status, note }: Coverage): void => {
    if (isGap({ status })) gaps.set(source, { source, status, note });
  };
  const contextFor = (label: string, signal: AbortSignal): Context => ({
    job: setting.job,
    inventory: setting.inventory,
    signal,
    progress: (done, total) => setting.progress(label, done, total),
    ran: (run) => runs.push(run),
    gap(row: Coverage): void {
      setting.cover(row);
      note(row);
    },
    async load<T>(source: Source<T>): Promise<T | undefined> {
      const { row, reading } = await setting.inventory.load(source, contextFor(source.id, signal));
      note(row);
      return reading?.value;
    },
  });

  let outcome: Pick<Invocation, "result" | "fault">;
  try {
    const { offset = 0, limit = Infinity, ...args } = parseArguments(call);
    const work = (stop: AbortSignal): Found | Promise<Found> =>
      call.tool.run(args, contextFor(call.tool.name, AbortSignal.any([deadline.signal, stop])));
    const found = await (setting.shared?.run(caller, work) ??
      unlessAborted(caller, () => work(caller)));
    const { summary } = found;
    const sorted = listed([...gaps.keys()].sort().map((id) => gaps.get(id)!), setting.bytes / 4);
    const room = setting.bytes - Buffer.byteLength(JSON.stringify([summary, sorted]));
    outcome = { result: { ...page(found, offset, limit, room), summary, gaps: sorted } };
  } catch (error) {
    outcome = setting.signal?.aborted
      ? { result: failure("The call was cancelled."), fault: "cancelled" }
      : { result: failure(messageOf(error, setting.job)), fault: faultOf(error) };
  } finally {
    clearTimeout(timer);
  }
  return { call, ...outcome, duration_ms: Math.round(performance.now() - started), runs };
}

/** The result of a call that gave nothing. */
export function failure(error: string): ToolResult {
  return { observations: [], total: 0, next: null, gaps: [], error };
}

function parseArguments(call: Call): { offset?: number; limit?: number } {
  const parsed = call.tool.schema().safeParse(call.args);
  if (!parsed.success) throw new ArgumentError(z.prettifyError(parsed.error));
  return parsed.data;
}

/** The gaps that fit in `room` and a count of the rest, so that they never crowd out the rows. */
function listed(gaps: Gap[], room: number): Gap[] {
  const end = gaps.findIndex((gap) => (room -= Buffer.byteLength(JSON.stringify(gap))) < 0);
  if (end < 0) return gaps;
  const note = `${gaps.length - end} more sources were not read whole. See list_coverage.`;
  return [...gaps.slice(0, end), { source: "…", status: "partial", note }];
}

/** As many rows as fit, and always one, so that paging moves on. */
function page(
  { observations: rows }: Found,
  offset: number,
  limit: number,
  room: number,
): Pick<ToolResult, "observations" | "total" | "next"> {
  const observations: Observation[] = [];
  const end = Math.min(rows.length, offset + limit);
  let index = offset;
  for (; index < end; index++) {
    const row = rows.at(index);
    if (row === undefined) continue;
    room -= Buffer.byteLength(JSON.stringify(row)) + 1;
    if (room < 0 && observations.length > 0) break;
    observations.push(row);
  }
  return { observations, total: rows.length, next: index < rows.length ? index : null };
}

function faultOf(error: unknown): Invocation["fault"] {
  if (error instanceof BlockedError || error instanceof Deno.errors.NotCapable) return "blocked";
  return error instanceof ArgumentError ? "arguments" : "tool";
}

/** Results hold no path of the examiner's machine. */
function messageOf(error: unknown, job: Job): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replaceAll(job.scratch, "<scratch>").replaceAll(job.evidence, "<evidence>");
}
