// Checks a whole case with its public key alone. It writes nothing, and names every fault.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { causeOf } from "../custody/files.ts";
import { Rejection } from "../custody/rejection.ts";
import type { TrustChoice } from "../custody/trust.ts";
import { type Case, entriesOf, isTrusted, openCase, openCaseRun } from "./case.ts";
import { changesTo, type Watching } from "./register.ts";
import { LOG, RUNS } from "./schemas.ts";
import { isLineSignedBy } from "./signed_line.ts";

export interface CaseVerifyOptions extends TrustChoice, Watching {
  /** Where items of evidence are on this machine, by id. */
  at?: Record<string, string>;
  /** `false` leaves the evidence unread. */
  evidence?: boolean;
  /** The log's hash as it was once noted down. */
  head?: string;
}

export interface CaseVerification {
  held: Case;
  trusted: boolean;
  faults: Rejection[];
  evidenceChecked: boolean;
  headChecked: boolean;
  /** Runs that began, and were never sealed into the log. They are no part of the case. */
  abandoned: string[];
  /** How many bytes follow the last line of the log. They are no part of the case either. */
  trailing: number;
}

/** A fault in the log itself, after which nothing can be checked, is thrown. */
export async function verifyCase(
  name: string,
  options: CaseVerifyOptions = {},
): Promise<CaseVerification> {
  const held = openCase(name);
  const trusted = isTrusted(held, options);
  const begun = entriesOf(held.entries, "begin").map(({ run }) => run);
  const evidenceChecked = options.evidence !== false;
  const log = readFileSync(join(held.folder, LOG));
  const tail = log.subarray(log.lastIndexOf("\n") + 1);
  const faults = [
    ...tailFaults(tail, held),
    ...signsOfCut(held, begun, options.head),
    ...runFaults(held),
    ...evidenceChecked ? await evidenceFaults(held, options) : [],
  ];
  const abandoned = begun.filter((run) => !held.runs.some((sealed) => sealed.run === run));
  const headChecked = options.head !== undefined;
  return { held, trusted, faults, evidenceChecked, headChecked, abandoned, trailing: tail.length };
}

/** A write that broke off left part of a line, or a signed one. Other programs would read any. */
function tailFaults(tail: Uint8Array, { publicKey }: Case): Rejection[] {
  try {
    JSON.parse(new TextDecoder().decode(tail));
  } catch {
    return [];
  }
  if (isLineSignedBy(publicKey, tail)) return [];
  return [new Rejection("BAD_SIGNATURE", `${LOG} ends in an entry that is not signed`)];
}

/** What still shows a cut when the head was put back to an earlier one too. */
function signsOfCut({ folder, hashes }: Case, begun: string[], head?: string): Rejection[] {
  const runs = existsSync(join(folder, RUNS)) ? [...Deno.readDirSync(join(folder, RUNS))] : [];
  const strays = runs.filter(({ name, isFile }) => !isFile && !begun.includes(name))
    .map(({ name }) => `${RUNS}/${name} is not in ${LOG}: it was added, or the log was cut`);
  const lost = head !== undefined && !hashes.includes(head.toLowerCase())
    ? [`${LOG} has no entry with the hash ${head}: it was cut, or is another log`]
    : [];
  return [...lost, ...strays.sort()].map((message) => new Rejection("BROKEN_CHAIN", message));
}

function runFaults(held: Case): Rejection[] {
  return held.runs.flatMap((run) => {
    try {
      openCaseRun(held, run);
      return [];
    } catch (error) {
      if (error instanceof Rejection) return [error];
      throw error;
    }
  });
}

async function evidenceFaults(held: Case, options: CaseVerifyOptions): Promise<Rejection[]> {
  const { at = {} } = options;
  const unknown = Object.keys(at).find((id) => !held.evidence.some((e) => e.evidence === id));
  if (unknown !== undefined) throw new Error(`Case ${held.id} has no evidence ${unknown}.`);
  const faults: Rejection[][] = [];
  for (const item of held.evidence) {
    const id = item.evidence;
    faults.push(
      await changesTo({ ...item, path: at[id] ?? item.path }, options).then(
        (changes) => changes.map((change) => new Rejection("EVIDENCE_CHANGED", `${id}: ${change}`)),
        (error) => [new Rejection("UNREADABLE", `${id}: ${causeOf(error)}`)],
      ),
    );
  }
  return faults.flat();
}
