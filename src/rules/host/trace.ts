// All that the survey learnt of one path, which is what the host's rules reason about.
import { baseName } from "../../formats/text.ts";
import { precedes } from "../../formats/time.ts";
import { byPath } from "../../formats/windows_path.ts";
import { traceFiles } from "../../tools/host/tools.ts";
import { execution, file } from "../../tools/host_observations.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import type { Call } from "../../tools/tool.ts";
import { detailedPresence } from "../../tools/windows/observations.ts";
import type { Facts } from "../facts.ts";
import { holds, type Lead, type Outcome, untestable } from "../rule.ts";

export type Run = Observed<typeof execution>;
export type Note = Observed<typeof detailedPresence>;
export type File = Observed<typeof file>;

export interface Trace {
  /** In comparable form. */
  path: string;
  /** Oldest first. */
  runs: Run[];
  notes: Note[];
  /** The file that now has the path. */
  file?: File;
}

export interface Traced extends Lead {
  trace: Trace;
}

export function surveyTraces({ id }: Scope): Call[] {
  return [traceFiles.call({ host: id })];
}

export function traceAt(facts: Facts, path: string): Trace {
  const live = facts.where(file, byPath, path).filter((one) => !one.deleted);
  return {
    path,
    runs: facts.where(execution, byPath, path).toSorted(inOrder),
    notes: facts.where(detailedPresence, byPath, path),
    // With two volumes that have the path, nothing says which is meant.
    file: live.length === 1 ? live[0] : undefined,
  };
}

export function tracesOf(facts: Facts): Trace[] {
  const rows = [...facts.of(execution), ...facts.of(detailedPresence), ...facts.of(file)];
  return [...new Set(rows.map(byPath))].sort().map((path) => traceAt(facts, path));
}

export function leadOn(trace: Trace): Traced {
  const { path, runs, notes, file } = trace;
  return { key: path, trace, observations: [...runs, ...file ? [file] : [], ...notes].slice(0, 8) };
}

/** The path from its volume's root, in the letter case of the source that keeps it best. */
export function spelling({ path, runs, notes, file }: Trace, command = ""): string {
  const spellings = [file?.path ?? "", command, ...[...runs, ...notes].map((row) => row.path)]
    .map((text) => text.slice(text.toLowerCase().indexOf(path)).slice(0, path.length))
    .filter((text) => text.toLowerCase() === path);
  return spellings.find((text) => text !== path && text !== text.toUpperCase()) ?? path;
}

export function namesOf(leads: Traced[], { host }: Scope): { host: string; names: string[] } {
  return { host, names: [...new Set(leads.map(({ trace }) => baseName(trace.path)))] };
}

/** Whether a clock can have given the time: a field that was never set reads as 1601 or 1970. */
export function isPlausible(time: string | null | undefined): time is string {
  return /^(199|20\d)\d-/.test(time ?? "");
}

export function firstRun({ runs }: Trace): Run | undefined {
  return runs.find(({ time }) => isPlausible(time));
}

export function publisherOf({ notes }: Trace): Note | undefined {
  return notes.find(({ publisher }) => publisher);
}

export function hashesOf({ runs, notes }: Trace): Record<string, string> | undefined {
  return [...runs, ...notes].find(({ hashes }) => hashes)?.hashes;
}

export function ranAt({ artifact, time }: Run): string {
  return `${artifact} has it running${isPlausible(time) ? ` at ${time}` : ", at no usable time"}`;
}

export function recordsRun(trace: Trace): Outcome {
  const run = firstRun(trace) ?? trace.runs.at(0);
  return run
    ? holds(`${ranAt(run)}.`, run)
    : untestable("No artifact in the evidence records a run.");
}

/** Whether the sources of a kind were all read whole, so that absence from them means something. */
export function isWhole(kind: string, facts: Facts, scope: Scope): boolean {
  const own = new Set(scope.sources.filter((one) => one.kind.kind === kind).map(({ id }) => id));
  return own.size > 0 &&
    facts.results.every(({ error, gaps }) => !error && !gaps.some(({ source }) => own.has(source)));
}

function inOrder(a: Run, b: Run): number {
  return Number(precedes(b.time, a.time)) - Number(precedes(a.time, b.time)) ||
    Number(!a.time) - Number(!b.time);
}
