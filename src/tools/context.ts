import type { Watch } from "../evidence/scan.ts";
import type { Coverage } from "../guard/coverage.ts";
import type { Inventory } from "./inventory.ts";
import type { Job } from "./job.ts";
import type { Source } from "./source.ts";

/** One run of an allowlisted binary, as the audit log records it. */
export interface BinaryRun {
  argv: string[];
  version: string;
  exit_code: number | null;
}

/** What one tool call works with. */
export interface Context extends Watch {
  readonly job: Job;
  readonly inventory: Inventory;
  /**
   * Reads a source, once a run. It gives `undefined` for one that cannot be read, and notes in this
   * call's result any that is not whole.
   */
  load<T>(source: Source<T>): Promise<T | undefined>;
  /** Notes, in this call's result and in the run's coverage, something that went unexamined. */
  gap(row: Coverage): void;
  ran(run: BinaryRun): void;
}
