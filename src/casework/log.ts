// A case's log is its only record. It grows by whole signed lines, one writer at a time, and a
// signed head says how long it is, so that a cut shows.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../crypto/digest.ts";
import type { Signer } from "../crypto/signing.ts";
import { attempt } from "../custody/files.ts";
import { NO_PREVIOUS } from "../custody/layout.ts";
import { ensure, parseStored, Rejection } from "../custody/rejection.ts";
import { now } from "../formats/time.ts";
import {
  type Act,
  CASE_FORMAT,
  CaseEntry,
  type EntryOf,
  HEAD,
  Head,
  HEAD_FORMAT,
  LOG,
} from "./schemas.ts";
import { isLineSignedBy, signLine } from "./signed_line.ts";

export interface Log {
  entries: [EntryOf<"init">, ...CaseEntry[]];
  /** Of each line. The last stands for the whole log. */
  hashes: string[];
  /** Of the whole lines. What follows them is a write that broke off, and recorded nothing. */
  size: number;
}

/** Reads a log, or throws a {@link Rejection} that names the first entry at fault. */
export function readLog(folder: string): Log {
  using file = openLog(folder, { read: true });
  file.lockSync(false);
  return checkLog(folder, file);
}

/** Writes the first entry, in a folder that nobody else has yet. */
export function startLog(folder: string, init: Act, key: Signer): void {
  using file = Deno.openSync(join(folder, LOG), { write: true, createNew: true });
  commit(folder, file, { hashes: [], size: 0 }, [init], key);
}

/**
 * Appends what `plan` makes of the log as it stands, while every other writer waits. When it
 * returns, the entries are on the disk. When it throws, there are none.
 */
export function appendToLog(folder: string, key: Signer, plan: (log: Log) => Act[]): Log {
  using file = openLog(folder, { read: true, write: true });
  file.lockSync(true);
  const log = checkLog(folder, file);
  const acts = plan(log);
  const lines = attempt(`write in ${folder}, so nothing was recorded`, () => {
    return commit(folder, file, log, acts, key);
  });
  return {
    entries: [...log.entries, ...lines.map((line) => JSON.parse(line))],
    hashes: [...log.hashes, ...lines.map(sha256)],
    size: file.statSync().size,
  };
}

function commit(
  folder: string,
  file: Deno.FsFile,
  { hashes, size }: Omit<Log, "entries">,
  acts: Act[],
  key: Signer,
): string[] {
  let [seq, hash] = [hashes.length, hashes.at(-1) ?? NO_PREVIOUS];
  const lines = acts.map(({ event, ...fields }) => {
    const line = signLine({ seq: ++seq, ts: now(), event, prev: hash, ...fields }, key);
    hash = sha256(line);
    return line;
  });
  const bytes = new TextEncoder().encode(lines.map((line) => `${line}\n`).join(""));
  const head = `${signLine({ format: HEAD_FORMAT, seq, hash }, key)}\n`;
  const draft = join(folder, `${HEAD}.new`);
  try {
    writeFileSync(draft, head, { flush: true });
    file.truncateSync(size);
    file.seekSync(size, Deno.SeekMode.Start);
    for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
    file.syncSync();
    // Last, so that the head is never ahead of the log.
    Deno.renameSync(draft, join(folder, HEAD));
  } catch (error) {
    file.truncateSync(size);
    rmSync(draft, { force: true });
    throw error;
  }
  return lines;
}

function openLog(folder: string, options: Deno.OpenOptions): Deno.FsFile {
  return attempt(`open ${join(folder, LOG)}`, () => Deno.openSync(join(folder, LOG), options));
}

function checkLog(folder: string, file: Deno.FsFile): Log {
  // Through the handle that holds the lock, since Windows refuses any other.
  const bytes = new Uint8Array(file.statSync().size);
  for (let at = 0; at < bytes.length;) at += file.readSync(bytes.subarray(at)) ?? Infinity;
  const lines: Uint8Array[] = [];
  let size = 0;
  for (let end; (end = bytes.indexOf(0x0a, size)) >= 0; size = end + 1) {
    lines.push(bytes.subarray(size, end));
  }
  ensure(lines.length > 0, "BROKEN_CHAIN", `${LOG} is cut in entry 1`);
  const { public_key } = firstEntry(lines[0]);
  const hashes = lines.map(sha256);
  const entries = checkEntries(lines, hashes, public_key);
  checkHead(folder, hashes, public_key);
  return { entries: entries as Log["entries"], hashes, size };
}

function firstEntry(line: Uint8Array): EntryOf<"init"> {
  const format = /"format":"(probative-case\/\d+)"/.exec(new TextDecoder().decode(line))?.[1];
  const known = (format ?? CASE_FORMAT) === CASE_FORMAT;
  ensure(known, "MALFORMED", `entry 1 of ${LOG} has format ${format}: update Probative`);
  const entry = parseStored(CaseEntry, line, `entry 1 of ${LOG}`);
  ensure(entry.event === "init", "BROKEN_CHAIN", `entry 1 of ${LOG} does not start a case`);
  return entry;
}

/** A line is vouched for by the hash in the next, so only the last needs its signature checked. */
function checkEntries(lines: Uint8Array[], hashes: string[], publicKey: string): CaseEntry[] {
  const name = (at: number): string => `entry ${at + 1} of ${LOG}`;
  const entries: CaseEntry[] = [];
  try {
    for (const [at, line] of lines.entries()) {
      const entry = parseStored(CaseEntry, line, name(at));
      entries.push(entry);
      const follows = entry.seq === at + 1 && entry.prev === (hashes[at - 1] ?? NO_PREVIOUS);
      ensure(follows, "BROKEN_CHAIN", `${name(at)} does not follow the one before`);
    }
    ensure(isLineSignedBy(publicKey, lines.at(-1)!), "BAD_SIGNATURE", `${LOG} is not signed`);
    return entries;
  } catch (error) {
    // The chain breaks after the line that was altered. The signatures say which that is.
    const at = entries.findIndex((_, at) => !isLineSignedBy(publicKey, lines[at]));
    if (at < 0) throw error;
    const entry = entries[at];
    const what = entry.event === "decide" ? `the decision on ${entry.finding}` : entry.event;
    throw new Rejection("BAD_SIGNATURE", `${name(at)} (${what}) is not as it was signed`);
  }
}

/** A log may be longer than its head says: its writer was killed between the two. */
function checkHead(folder: string, hashes: string[], publicKey: string): void {
  const path = join(folder, HEAD);
  ensure(existsSync(path), "FILE_MISSING", `${HEAD} is missing, so ${LOG} may have been cut`);
  const bytes = attempt(`read ${path}`, () => readFileSync(path));
  const { seq, hash } = parseStored(Head, bytes, HEAD);
  const signed = bytes.at(-1) === 0x0a && isLineSignedBy(publicKey, bytes.subarray(0, -1));
  ensure(signed, "BAD_SIGNATURE", `${HEAD} is not as it was signed`);
  const cut = `${LOG} is cut: entry ${hashes.length + 1} of ${seq} is missing or not whole`;
  ensure(seq <= hashes.length, "BROKEN_CHAIN", cut);
  ensure(hashes[seq - 1] === hash, "BROKEN_CHAIN", `${HEAD} belongs to another log`);
}
