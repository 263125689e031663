import { defineObservation, type ObservationType } from "../observation.ts";

interface WipeFields {
  /** Before the first rename. Null when the journal starts in the middle of the chain. */
  path: string | null;
  entry: number;
  sequence: number;
  /** Of the deletion. */
  time: string;
  renames: number;
  last_name: string;
  /** One repeated character; still like the first name; or neither. */
  names: "filler" | "related" | "scrambled";
  /** Whether the journal shows its content overwritten just before. */
  overwritten: boolean;
}

export const wipe: ObservationType<WipeFields> = defineObservation("rename-chain");

export interface ResetFields {
  /** The log shows `$UsnJrnl` being deleted, or only its USNs starting again. */
  sign: "deleted" | "reset";
  lsn: string;
  /** The last reading of the clock before it. */
  time: string | null;
  /** The old journal's records that the log still holds. */
  recovered: number;
  recovered_from: string | null;
  recovered_to: string | null;
  /** The last things that they show. */
  files: { path: string; time: string; usn: string; reasons: string[] }[];
}

interface BirthFields {
  /** When the present `$UsnJrnl` was created. */
  time: string;
  /** When a user first logged on, if that was well before. */
  in_use_since: string | null;
}

export const journalReset: ObservationType<ResetFields> = defineObservation("journal-reset");
export const journalBirth: ObservationType<BirthFields> = defineObservation("journal-birth");

interface ClockStepFields {
  /** The last reading of the clock before the step, and the first after it. */
  from: string;
  time: string;
  /** The step was at least this large, as time passed between the readings. */
  seconds: number;
}

export const clockStep: ObservationType<ClockStepFields> = defineObservation("clock-step");

interface MassChangeFields {
  /** Of the first document's first record, and of the last one's last. */
  usn: string;
  time: string;
  ended: string;
  documents: number;
  /** How many of them had their content replaced, took a new extension, and so on. */
  rewritten: number;
  renamed: number;
  strangely_renamed: number;
  in_program_folders: number;
  /** The commonest new extension. */
  extension: string | null;
  note: { name: string; path: string; copies: number; speaks_of_ransom: boolean } | null;
  examples: { path: string; became: string }[];
}

export const massChange: ObservationType<MassChangeFields> = defineObservation("mass-change");
