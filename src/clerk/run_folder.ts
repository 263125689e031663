import { dirname, join } from "node:path";
import { sha256 } from "../crypto/digest.ts";
import { type AuditLog, createAuditLog } from "../custody/audit.ts";
import { attempt } from "../custody/files.ts";
import { AUDIT, FINDINGS, FORMATS } from "../custody/layout.ts";

/** A run's files while they are being written. */
export interface RunFolder {
  path: string;
  audit: AuditLog;
  /** The SHA-256 of each file, taken as it was written and not from the disk afterwards. */
  hashes: Map<string, string>;
  /** Writes a new file, whole or not at all. */
  add(name: string, content: Uint8Array | string): void;
  remove(name: string): void;
  /** Removes the placeholders, which frees room for a seal on a disk that has filled. */
  release(): void;
  /** Takes back a run that never started. */
  discard(): void;
}

const RESERVE = "unsealed";
const RESERVE_BYTES = 1024 * 1024;

/** Claims a new or empty folder. Until it is sealed, it says that it is not complete. */
export function createRunFolder(path: string): RunFolder {
  const made = attempt(`make the run folder ${path}`, () => makeEmptyFolder(path));
  const audit = attempt(`write in ${path}`, () => createAuditLog(join(path, AUDIT)));
  const hashes = new Map<string, string>();
  const folders = new Set(["."]);
  const folder: RunFolder = {
    path,
    audit,
    hashes,
    add(name: string, content: Uint8Array | string): void {
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      if (!folders.has(dirname(name))) {
        Deno.mkdirSync(join(path, dirname(name)), { recursive: true });
      }
      folders.add(dirname(name));
      using file = Deno.openSync(join(path, name), { write: true, createNew: true });
      try {
        for (let at = 0; at < bytes.length;) at += file.writeSync(bytes.subarray(at));
      } catch (error) {
        Deno.removeSync(join(path, name));
        throw error;
      }
      hashes.set(name, sha256(bytes));
    },
    remove(name: string): void {
      if (hashes.delete(name)) Deno.removeSync(join(path, name));
    },
    release: (): void => [RESERVE, FINDINGS].forEach(folder.remove),
    discard(): void {
      audit.close();
      for (const { name } of Deno.readDirSync(path)) {
        Deno.removeSync(join(path, name), { recursive: true });
      }
      if (made) Deno.removeSync(path);
    },
  };
  try {
    attempt(`write in ${path}`, () => {
      const nothing = { format: FORMATS.findings, complete: false, findings: [], coverage: [] };
      folder.add(FINDINGS, JSON.stringify(nothing));
      folder.add(RESERVE, new Uint8Array(RESERVE_BYTES));
    });
  } catch (error) {
    folder.discard();
    throw error;
  }
  return folder;
}

/** Says whether the folder is new. An empty one is accepted, such as a container's mount. */
function makeEmptyFolder(path: string): boolean {
  Deno.mkdirSync(dirname(path), { recursive: true });
  try {
    // A run quotes the evidence, so it is as private as the evidence is.
    Deno.mkdirSync(path, { mode: 0o700 });
    return true;
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    if (Deno.statSync(path).isDirectory && [...Deno.readDirSync(path)].length === 0) return false;
    throw new Error("it exists, and a run is never overwritten. Give --out a new folder");
  }
}
