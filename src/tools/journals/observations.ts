import type { Change } from "../../guard/finding.ts";
import type { FileTimes } from "../host_observations.ts";
import { defineObservation, type ObservationType } from "../observation.ts";
import type { Trait } from "./fingerprint_set.ts";
import type { Match } from "./fingerprints.ts";
import type { Signs } from "./signs.ts";

interface OfFile {
  path: string;
  entry: number;
  sequence: number | null;
}

interface JournalFields extends OfFile {
  usn: string;
  time: string | null;
  parent_entry: number;
  parent_sequence: number;
  /** `USN_REASON_*`, without the prefix. */
  reasons: string[];
  attributes: number;
}

/** A USN record, with the path that the file then had. */
export const journalRecord: ObservationType<JournalFields> = defineObservation("usn-record");

export interface LogFields {
  lsn: string;
  /** Null for a checkpoint. */
  redo: string | null;
  undo?: string;
  /** For a record that changes a file record. */
  entry?: number;
  record_offset?: number;
  attribute_offset?: number;
  redo_length?: number;
  undo_length?: number;
  /** Records are missing just before it. */
  after_gap: boolean;
  /** For an update to `$SI`: the whole times, as the replay recovers them. */
  before?: FileTimes;
  after?: FileTimes;
}

export const logRecord: ObservationType<LogFields> = defineObservation("log-record");

export type Member = Pick<SettingFields, keyof OfFile | "changes">;

interface SettingFields extends OfFile {
  /** When the times were set. */
  time: string | null;
  /** When a journal saw the file made on this volume. */
  born: string | null;
  changes: Change[];
  /** The USN record of the open that set them. */
  usn: string | null;
  signs: Signs;
  traits: Trait[];
  fingerprint: Match;
  /** Every file that it stands for, its own first, when that is more than one. */
  members?: Member[];
  /** How many more of its kind were counted and not listed. */
  unlisted?: number;
}

/** Times of a file that the clock did not give it, by whatever cause. */
export const timeSetting: ObservationType<SettingFields> = defineObservation("time-setting");

interface InversionFields extends OfFile {
  /** Undoing the log from the disk meets every redo image back to this record, if to any. */
  back_to: string | null;
  /** What keeps it from going further. */
  stops: string;
}

export const inversion: ObservationType<InversionFields> = defineObservation("inversion");

interface BirthFields extends OfFile {
  volume: string;
  time: string | null;
}

/** A journal saw a file made. No program can set this time. */
export const birth: ObservationType<BirthFields> = defineObservation("birth");
