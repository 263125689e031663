// A case as its log tells it. Nothing here writes.
import { join } from "node:path";
import { sha256 } from "../crypto/digest.ts";
import { type KeyName, nameOf } from "../custody/key.ts";
import { SEAL } from "../custody/layout.ts";
import { ensure, Rejection } from "../custody/rejection.ts";
import { loadTrust, standingOf, type TrustChoice } from "../custody/trust.ts";
import { type Verified, verifyRun } from "../custody/verify.ts";
import { type Log, readLog } from "./log.ts";
import { casesHome, findCase } from "./place.ts";
import { type CaseEntry, type EntryOf, RUNS } from "./schemas.ts";

/** A file with its segments, or a folder. `evidence` is its id, and `path` where it is now. */
export type Registered = EntryOf<"register">;

type CaseRun = EntryOf<"seal">;

export interface Case {
  folder: string;
  id: string;
  title: string;
  client: string | null;
  examiner: string;
  opened: string;
  closed: EntryOf<"close"> | undefined;
  key: KeyName;
  publicKey: string;
  evidence: Registered[];
  /** Oldest first. */
  runs: CaseRun[];
  entries: CaseEntry[];
  /** Of each entry. Whoever keeps the last can later show that nothing was cut. */
  hashes: string[];
}

/** A run that has been verified, and is the one that the log names. */
export type OpenRun = CaseRun & { folder: string; verified: Required<Verified> };

/** Opens a case by id or folder. It throws a `Rejection` if the log has been altered. */
export function openCase(name: string): Case {
  const folder = findCase(name);
  if (folder !== undefined) return caseFrom(folder, readLog(folder));
  throw new Error(
    `There is no case ${name}, here or in ${casesHome()}. "probative case list" shows the cases.`,
  );
}

export function caseFrom(folder: string, { entries, hashes }: Log): Case {
  const [{ id, title, client, by, ts, public_key }] = entries;
  const paths = new Map(entriesOf(entries, "move").map((move) => [move.evidence, move.path]));
  return {
    folder,
    id,
    title,
    client,
    examiner: by,
    opened: ts,
    closed: entriesOf(entries, "close")[0],
    key: nameOf(public_key),
    publicKey: public_key,
    evidence: entriesOf(entries, "register")
      .map((item) => ({ ...item, path: paths.get(item.evidence) ?? item.path })),
    runs: entriesOf(entries, "seal"),
    entries,
    hashes,
  };
}

/** A later state of a case, which must have all that the earlier one had. */
export function continuing(earlier: Case, later: Case): Case {
  if (later.hashes[earlier.hashes.length - 1] === earlier.hashes.at(-1)) return later;
  throw new Error(`The log of case ${earlier.id} was cut or replaced while it was open.`);
}

export function entriesOf<Event extends CaseEntry["event"]>(
  entries: CaseEntry[],
  event: Event,
): EntryOf<Event>[] {
  return entries.filter((entry): entry is EntryOf<Event> => entry.event === event);
}

/** Whether the case's key is the one expected. It rejects when another was named. */
export function isTrusted({ publicKey }: Case, choice: TrustChoice): boolean {
  return standingOf(publicKey, loadTrust(choice)).trusted;
}

/** The latest run on each item of evidence. Their findings are the case's. */
export function currentRuns({ evidence, runs }: Case): CaseRun[] {
  return evidence.flatMap((item) => runs.findLast((run) => run.evidence === item.evidence) ?? []);
}

/** The registered evidence that no run has examined. */
export function unexamined({ evidence, runs }: Case): Registered[] {
  return evidence.filter((item) => !runs.some((run) => run.evidence === item.evidence));
}

/** The last time that each item was found to have changed, unless a later run found it restored. */
export function mismatches({ entries, runs }: Case): EntryOf<"mismatch">[] {
  const last = new Map(entriesOf(entries, "mismatch").map((entry) => [entry.evidence, entry]));
  return [...last.values()]
    .filter(({ evidence, seq }) => !runs.some((run) => run.evidence === evidence && run.seq > seq));
}

export function runFolder({ folder }: Case, run: string): string {
  return join(folder, RUNS, run);
}

export function sealHash(folder: string): string {
  return sha256(Deno.readFileSync(join(folder, SEAL)));
}

export function openCaseRun(held: Case, run: CaseRun): OpenRun {
  const folder = runFolder(held, run.run);
  try {
    const trust = { publicKey: held.publicKey, named: true, acceptsDemo: true };
    const verified = verifyRun(folder, trust);
    ensure(sealHash(folder) === run.seal_sha256, "FILE_CHANGED", "it is not the run in the log");
    return { ...run, folder, verified };
  } catch (error) {
    if (!(error instanceof Rejection)) throw error;
    throw new Rejection(error.code, `${RUNS}/${run.run}: ${error.message}`);
  }
}
