import { closeSync, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { sha256, startDigest } from "../crypto/digest.ts";
import { now } from "../formats/time.ts";
import { NO_PREVIOUS } from "./layout.ts";

export interface AuditLog {
  /** Appends an entry, whole or not at all, and returns its `seq`. */
  append(entry: { event: string; [field: string]: unknown }): number;
  /** Returns a function that takes back whatever is appended from now on. */
  mark(): () => void;
  /** Of all that has been appended. */
  sha256(): string;
  close(): void;
}

/** Starts a hash chain in a new file. */
export function createAuditLog(path: string): AuditLog {
  const file = openSync(path, "ax");
  let head = { seq: 0, hash: NO_PREVIOUS, size: 0 };
  let whole = startDigest();
  return {
    append(entry): number {
      const own = { seq: head.seq + 1, ts: now(), event: entry.event, prev: head.hash };
      // Ours come first in the line, and no field of the entry replaces them.
      const line = new TextEncoder().encode(`${JSON.stringify({ ...own, ...entry, ...own })}\n`);
      try {
        writeFileSync(file, line);
      } catch (error) {
        ftruncateSync(file, head.size);
        throw error;
      }
      whole.update(line);
      head = { seq: own.seq, hash: sha256(line.subarray(0, -1)), size: head.size + line.length };
      return head.seq;
    },
    mark(): () => void {
      const marked = { head, whole: whole.copy() };
      return () => {
        ftruncateSync(file, marked.head.size);
        ({ head, whole } = marked);
      };
    },
    sha256: () => whole.copy().digest("hex"),
    close: () => closeSync(file),
  };
}
