import type { Listed } from "../../formats/indicators/list.ts";
import type { Match } from "../../formats/yara/engine.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

export type Hashes = Record<"md5" | "sha1" | "sha256", string>;

interface YaraFields extends Match {
  /** The file's id in the evidence. */
  file: string;
  /** From its volume's root, where that is known, and otherwise its id. */
  path: string;
  state: "present" | "deleted" | "carved";
  size: number;
  /** Both null for a file that is scanned in pieces. */
  hashes: Hashes | null;
  entropy: number | null;
}

export const yaraMatch: ObservationType<YaraFields> = defineObservation("yara-match");

interface HitFields extends Listed {
  /** The user's file that lists it. */
  list: string;
  /** The type of the observation that holds it, or `content` for a file with that hash. */
  seen_as: string;
  /** The field that holds it. */
  text: string;
  time: string | null;
  path: string | null;
  hashes?: Record<string, string>;
  /** How many observations of this type and class hold it. Only the first few are listed. */
  count: number;
}

export const indicatorHit: ObservationType<HitFields> = defineObservation("indicator-hit");

interface KnownFields {
  hash: string;
  list: string;
  /** False where the list marks the file as malicious, or as part of a hacking tool. */
  innocent: boolean;
}

/** It cites nothing, since the user's list is no part of the evidence. */
export const knownFile: ObservationType<KnownFields> = defineObservation("known-file");

interface CarvedFields {
  /** Its id, which hash_file, extract_strings and the like take. */
  id: string;
  /** The volume, partition or image that it lay in. */
  space: string;
  size: number;
  library: boolean;
  hashes: Hashes;
  entropy: number;
}

export const carvedProgram: ObservationType<CarvedFields> = defineObservation("carved-program");

export interface EntropyFields {
  size: number;
  entropy: number;
  /** The most and least of any 64 KiB block, which show a packed part or a wiped one. */
  highest: number;
  lowest: number;
}

export const fileEntropy: ObservationType<EntropyFields> = defineObservation("file-entropy");
