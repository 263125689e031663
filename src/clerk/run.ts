import project from "../../deno.json" with { type: "json" };
import type { Conclusion, Entry } from "../agent/messages.ts";
import { sha256 } from "../crypto/digest.ts";
import { causeOf } from "../custody/files.ts";
import { wellFormed } from "../custody/json.ts";
import type { Key } from "../custody/key.ts";
import { FORMATS, resultPath } from "../custody/layout.ts";
import type { Execution, Leaf } from "../custody/schemas.ts";
import { createRunFolder } from "./run_folder.ts";
import type { AddFiles, Circumstances, SealedRun } from "./sealing.ts";

/** The record of one investigation, whoever drives it. */
export interface Run {
  folder: string;
  /** Appends to the audit log and gives the entry's `seq`. A `result` goes to `results/`. */
  record(entry: Entry): number;
  /** Guards, numbers and signs the findings, and closes the record. */
  seal(conclusion: Conclusion, how: Circumstances, addFiles?: AddFiles): Promise<SealedRun>;
  /** The leaves that sealing would now make. Nothing is written. */
  preview(conclusion: Conclusion): Promise<Leaf[]>;
  /** Removes a run that never started. */
  discard(): void;
}

/** What the log says of the run's own course, nobody else may say. */
const CLERKS_EVENTS = ["start", "finding", "end"];

export function openRun(path: string, key: Key): Run {
  const folder = createRunFolder(path);
  // It needs zod, so it loads while the agent starts and not before.
  const sealing = import("./sealing.ts");
  const executions = new Map<number, Execution>();
  let failure: Error | undefined;
  let sealed = false;
  folder.audit.append({
    event: "start",
    format: FORMATS.audit,
    version: project.version,
    key: key.name,
  });

  function append({ result, ...fields }: Entry): number {
    const entry: Entry = wellFormed(fields);
    if (result === undefined) return folder.audit.append(entry);
    const result_sha256 = sha256(result);
    if (!folder.hashes.has(resultPath(result_sha256))) {
      folder.add(resultPath(result_sha256), result);
    }
    const seq = folder.audit.append({ ...entry, result_sha256 });
    const { tool, args } = entry as Partial<Execution>;
    if (entry.event === "tool" && tool && args) {
      executions.set(seq, { seq, tool, args, result_sha256 });
    }
    return seq;
  }

  return {
    folder: path,
    record(entry: Entry): number {
      if (sealed) throw new Error("The run is sealed.");
      if (CLERKS_EVENTS.includes(entry.event)) {
        throw new Error(`Only the clerk logs ${entry.event}.`);
      }
      if (entry.event === "tool" && entry.result === undefined) {
        throw new Error("A tool entry needs its result.");
      }
      // A log with a hole in it would be worse than one that stops.
      if (failure) throw failure;
      try {
        return append(entry);
      } catch (error) {
        throw failure = new Error(`the run could not be written: ${causeOf(error)}`);
      }
    },
    async seal(conclusion, how, addFiles): Promise<SealedRun> {
      sealed = true;
      const { sealRun } = await sealing;
      const lost = failure ? ["The audit log stops early, because it could not be written."] : [];
      const unfinished = [...conclusion.unfinished, ...lost];
      return sealRun({ folder, key, executions, how, addFiles }, { ...conclusion, unfinished });
    },
    async preview(conclusion: Conclusion): Promise<Leaf[]> {
      const { makeLeaves } = await import("./leaves.ts");
      return makeLeaves(wellFormed(conclusion), executions, key).leaves;
    },
    discard: folder.discard,
  };
}
