// Checks a run or one leaf. It reads nothing else, writes nothing, and stops at the first fault.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ZodType } from "zod";
import { sha256 } from "../crypto/digest.ts";
import { isSignedBy } from "../crypto/signing.ts";
import { isCovered } from "../guard/coverage.ts";
import { walk } from "./files.ts";
import { sameJson } from "./json.ts";
import { demoKey, type KeyName, nameOf } from "./key.ts";
import { AUDIT, FINDINGS, NO_PREVIOUS, resultPath, SEAL, SIGNATURE } from "./layout.ts";
import { ensure, parseStored } from "./rejection.ts";
import { AuditEntry, FindingsFile, Leaf, Seal } from "./schemas.ts";
import { evidenceHashes } from "./seal.ts";
import { readFile, readSealed } from "./sealed_files.ts";
import { type Standing, standingOf, type Trust } from "./trust.ts";
import { checkLeaf } from "./verify_leaf.ts";

/** What was found intact. */
export interface Verified {
  signer: KeyName;
  /** Whether that is the key given, or the user's own. */
  trusted: boolean;
  hmacsChecked: boolean;
  leaves: Leaf[];
  /** Missing only for a leaf that came without one, and was checked by its HMAC. */
  seal?: Seal;
  audit?: AuditEntry[];
  findings?: FindingsFile;
}

/** Verifies a run folder or a single leaf, or throws a {@link Rejection}. */
export function verifyPath(path: string, trust: Trust): Verified {
  ensure(existsSync(path), "UNREADABLE", `${path} does not exist`);
  return Deno.statSync(path).isDirectory ? verifyRun(path, trust) : verifyLeaf(path, trust);
}

export function verifyRun(folder: string, trust: Trust): Required<Verified> {
  const seal = checkSeal(folder, Seal);
  const standing = standingOf(seal.public_key, trust);
  const leaves: Leaf[] = [];
  // Each file is read once, so what is parsed is what was hashed.
  for (const name of checkListing(folder, seal).difference(new Set([AUDIT, FINDINGS]))) {
    const bytes = readSealed(folder, name, seal.files[name]);
    if (name.startsWith("leaves/")) leaves.push(checkSealedLeaf(name, bytes, seal, standing));
  }
  // By number: F-999 comes before F-1000.
  leaves.sort((a, b) => a.finding.id.length - b.finding.id.length);
  const audit = checkChain(readSealed(folder, AUDIT, seal.files[AUDIT]));
  const findings = parseStored(
    FindingsFile,
    readSealed(folder, FINDINGS, seal.files[FINDINGS]),
    FINDINGS,
  );
  checkAuditLinks(audit, leaves, seal);
  checkFindings(findings, leaves, seal);
  return { ...signedBy(seal.key, standing), seal, leaves, audit, findings };
}

/** The seal is looked for beside the leaf, and where a run folder has it. */
function verifyLeaf(path: string, trust: Trust): Verified {
  const name = basename(path);
  const bytes = readFile(dirname(path), name);
  const leaf = parseStored(Leaf, bytes, name);
  const misnamed = /^F-\d+\.json$/.test(name) && name !== basename(leaf.finding.leaf);
  ensure(!misnamed, "FILE_CHANGED", `${name} holds ${leaf.finding.id}`);

  const folder = [".", ".."].map((up) => join(dirname(path), up))
    .find((candidate) => existsSync(join(candidate, SEAL)));
  if (folder === undefined) return verifyUnsealed(leaf, bytes, trust);
  const seal = checkSeal(folder, Seal);
  const standing = standingOf(seal.public_key, trust);
  const sealed = seal.files[leaf.finding.leaf] === sha256(bytes);
  ensure(sealed, "FILE_CHANGED", `${name} is not the leaf that was sealed`);
  checkLeaf(leaf, bytes, seal, standing.key);
  return { ...signedBy(seal.key, standing), seal, leaves: [leaf] };
}

function verifyUnsealed(leaf: Leaf, bytes: Uint8Array, trust: Trust): Verified {
  const key = leaf.key.class === "demo" ? demoKey() : trust.key;
  ensure(key, "FILE_MISSING", `a leaf needs ${SEAL} and ${SIGNATURE} beside it, or the key file`);
  ensure(key.name.id === leaf.key.id, "WRONG_KEY", `it was signed by another key, ${leaf.key.id}`);
  const standing = standingOf(key.publicKey, trust);
  checkLeaf(leaf, bytes, { ...leaf, key: key.name }, key);
  return { ...signedBy(key.name, standing), leaves: [leaf] };
}

/** The seal is signed by the key that it carries, and names that key truly. */
export function checkSeal<S extends Pick<Seal, "key" | "public_key">>(
  folder: string,
  schema: ZodType<S>,
): S {
  const bytes = readFile(folder, SEAL);
  const seal = parseStored(schema, bytes, SEAL);
  const signed = isSignedBy(seal.public_key, bytes, readFile(folder, SIGNATURE));
  ensure(signed, "BAD_SIGNATURE", `${SIGNATURE} is not a signature of ${SEAL}`);
  ensure(sameJson(seal.key, nameOf(seal.public_key)), "WRONG_KEY", "the seal misnames its key");
  return seal;
}

/**
 * The folder holds the sealed files and no others. Gives their names. Empty folders pass: copying
 * may drop them, and a run that was sealed on a full disk can have one.
 */
function checkListing(folder: string, seal: Seal): Set<string> {
  const present = walk(folder).filter(({ name }) => name !== SEAL && name !== SIGNATURE);
  for (const { name, kind } of present) {
    ensure(kind === "file", "UNREADABLE", `${name} is not a plain file that can be read`);
    ensure(Object.hasOwn(seal.files, name), "FILE_ADDED", `${name} is not in the seal`);
  }
  const names = new Set(present.map(({ name }) => name));
  for (const name of [AUDIT, FINDINGS, ...Object.keys(seal.files)]) {
    ensure(names.has(name), "FILE_MISSING", `${name} is missing`);
  }
  return names;
}

function checkSealedLeaf(name: string, bytes: Uint8Array, seal: Seal, { key }: Standing): Leaf {
  const leaf = parseStored(Leaf, bytes, name);
  ensure(leaf.finding.leaf === name, "BROKEN_LINK", `${name} holds ${leaf.finding.id}`);
  checkLeaf(leaf, bytes, seal, key);
  return leaf;
}

/** Each line carries the hash of the one before, and the last one ends the run. */
function checkChain(log: Uint8Array): AuditEntry[] {
  const entries: AuditEntry[] = [];
  for (let start = 0, previous = NO_PREVIOUS; start < log.length;) {
    const seq = entries.length + 1;
    const end = log.indexOf(0x0a, start);
    ensure(end >= 0, "BROKEN_CHAIN", `${AUDIT} is cut in line ${seq}`);
    const line = log.subarray(start, end);
    const entry = parseStored(AuditEntry, line, `line ${seq} of ${AUDIT}`);
    const follows = entry.seq === seq && entry.prev === previous;
    ensure(follows, "BROKEN_CHAIN", `line ${seq} of ${AUDIT} does not follow the one before`);
    entries.push(entry);
    [start, previous] = [end + 1, sha256(line)];
  }
  ensure(entries.at(-1)?.event === "end", "BROKEN_CHAIN", `${AUDIT} stops before the run's end`);
  return entries;
}

/** Every logged result is kept, and the log and the leaves tell of the same calls and findings. */
function checkAuditLinks(audit: AuditEntry[], leaves: Leaf[], seal: Seal): void {
  for (const { seq, result_sha256 } of audit.filter(({ event }) => event === "tool")) {
    const kept = result_sha256 && seal.files[resultPath(String(result_sha256))] === result_sha256;
    ensure(kept, "BROKEN_LINK", `the result of audit entry ${seq} is not in the run`);
  }
  for (const { finding, executions } of leaves) {
    for (const execution of executions) {
      const { event, seq, tool, args, result_sha256 }: Partial<AuditEntry> =
        audit[execution.seq - 1] ?? {};
      const logged = event === "tool" && sameJson(execution, { seq, tool, args, result_sha256 });
      ensure(logged, "BROKEN_LINK", `${finding.id} cites a call that is not in the audit log`);
    }
  }
  const brief = ({ id, verdict }: Record<string, unknown>): unknown[] => [id, verdict];
  const logged = audit.filter(({ event }) => event === "finding").map(brief);
  const agree = sameJson(logged, leaves.map(({ finding }) => brief(finding)));
  ensure(agree, "BROKEN_LINK", "the audit log and the leaves list different findings");
}

/** findings.json says what the leaves and the seal say. */
function checkFindings(file: FindingsFile, leaves: Leaf[], seal: Seal): void {
  const same = sameJson(file.findings, leaves.map((leaf) => leaf.finding));
  ensure(same, "BROKEN_LINK", `${FINDINGS} and the leaves hold different findings`);
  const complete = isCovered(file.coverage) && seal.unfinished.length === 0;
  const agreed = file.complete === complete && seal.complete === complete;
  ensure(agreed, "BROKEN_LINK", "`complete` does not follow from the coverage");
  const hashes = sameJson(seal.evidence, evidenceHashes(file.coverage));
  ensure(hashes, "BROKEN_LINK", `${FINDINGS} and the seal hold different evidence hashes`);
}

function signedBy(signer: KeyName, { trusted, key }: Standing): Omit<Verified, "leaves"> {
  return { signer, trusted, hmacsChecked: key !== undefined };
}
