// Ties a process in memory to its file on disk, and to other records of its start.
import { baseName } from "../../formats/text.ts";
import { areWithin, precedes } from "../../formats/time.ts";
import { byPath, comparablePath } from "../../formats/windows_path.ts";
import { execution, file, SAME_START } from "../../tools/host_observations.ts";
import { findFiles, listExecutions } from "../../tools/host_tools.ts";
import type { ObservationType } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import {
  type CheckSpec,
  type Description,
  holds,
  type Lead,
  refuted,
  type Settled,
  untestable,
} from "../rule.ts";

/** `path` is the program's name where memory does not give more. */
interface Suspect {
  pid: number;
  name: string;
  path: string;
  /** When it started. */
  time: string | null;
}

export interface ProcessLead extends Lead {
  process: Suspect;
}

/** The kernel keeps this many letters of a name on Windows, and one more on Linux. */
const KEPT_LETTERS = 14;

export const byPid = ({ pid }: { pid?: number }): number | null => pid ?? null;

export function nameOf({ path }: { path: string }): string {
  return baseName(path).toLowerCase();
}

/** Whether a program has one of these names, of which memory may hold only the start. */
export function isNamed(program: { path: string }, names: string[]): boolean {
  const name = nameOf(program);
  return names.some((whole) =>
    [whole, `${whole}.exe`].some((known) =>
      name.length >= KEPT_LETTERS ? known.startsWith(name) : known === name
    )
  );
}

export function spoken({ pid, path }: Pick<Suspect, "pid" | "path">): string {
  return `${baseName(path)} (pid ${pid})`;
}

export function keyOf({ snapshot, pid }: { snapshot: string; pid: number }): string {
  return `${snapshot}:${pid}`;
}

/** The kinds of source beside memory that give a type of observation. */
export function otherKinds(scope: Scope, type: ObservationType<unknown>): string[] {
  const kinds = new Set(scope.providing(type).map(({ kind }) => kind.kind));
  return [...kinds].filter((kind) => kind !== "memory").sort();
}

export function subjectOf({ process }: ProcessLead, settled: Settled): Description["subject"] {
  const onDisk = settled.get(newerFile.id)?.observations.find(file.is);
  const { pid, name, path } = process;
  return { pid, name, path, file: onDisk?.path ?? null };
}

/** That a program's file exists says nothing of what its process did, so it corroborates nothing. */
export const newerFile: CheckSpec<ProcessLead> = {
  id: "file-on-disk",
  role: "contradict",
  question: "Is the file at the process's path newer than the process, and so not what ran?",
  ask: (leads, scope) =>
    scope.providing(file).length === 0 ? [] : [
      findFiles.call({
        host: scope.host,
        names: [...new Set(leads.map((l) => nameOf(l.process)))],
      }),
    ],
  settle({ process }, facts) {
    if (!process.path.includes("\\")) return untestable("Memory does not give the program's path.");
    const files = facts.where(file, byPath, comparablePath(process.path));
    if (files.length === 0) return untestable(`No volume in the evidence lists ${process.path}.`);
    const older = files.find(({ times }) => !precedes(process.time, times.created, SAME_START));
    return older
      ? refuted(`Its file is ${older.path}${older.deleted ? ", now deleted" : ""}.`, older)
      : holds(
        `${files[0].path} was created at ${files[0].times.created}, after it began.`,
        files[0],
      );
  },
};

/** With `parentOf`, the record must also name that parent. */
export function startRecorded<L extends ProcessLead>(
  parentOf?: (lead: L) => number | null,
): CheckSpec<L> {
  return {
    id: "start-recorded",
    role: "corroborate",
    question: `Does another artifact record this process starting${parentOf ? " so" : ""}?`,
    ask(_leads, scope) {
      const kinds = otherKinds(scope, execution);
      return kinds.length > 0 ? [listExecutions.call({ host: scope.host, kinds })] : [];
    },
    settle(lead, facts) {
      const { pid, path, time } = lead.process;
      const runs = [...facts.where(execution, byPid, pid), ...facts.where(execution, byPid, null)];
      const found = runs.find((run) =>
        isNamed(lead.process, [nameOf(run)]) &&
        (!path.includes("\\") || !run.path.includes("\\") ||
          byPath(run) === comparablePath(path)) &&
        (!parentOf || run.parent_pid === parentOf(lead)) && areWithin(SAME_START, run.time, time)
      );
      return found
        ? holds(`${found.artifact} has ${found.path} starting at ${found.time}.`, found)
        : untestable("No other artifact in the evidence records that start.");
    },
  };
}
