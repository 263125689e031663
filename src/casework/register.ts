// The evidence register. Files are hashed here and never parsed, so no sandbox is needed.
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { Services } from "../clerk/agent_link.ts";
import { ensureOutside, type Entry, type Evidence, locateEvidence } from "../clerk/evidence.ts";
import { sha256 } from "../crypto/digest.ts";
import { attempt, causeOf } from "../custody/files.ts";
import { sameJson } from "../custody/json.ts";
import { openFile } from "../evidence/file.ts";
import { CHUNK_SIZE, scan } from "../evidence/scan.ts";
import { type Actor, record } from "./acts.ts";
import type { Case, Registered } from "./case.ts";
import type { RegisteredFile } from "./schemas.ts";

const PAUSE_EVERY_MS = 50;

export interface Watching extends Pick<Services, "progress"> {
  signal?: AbortSignal;
}

/** Registers a file with its segments, or a folder. Known evidence in a new place has moved. */
export async function register(
  held: Case,
  actor: Actor,
  path: string,
  options: Watching & { description?: string } = {},
): Promise<Registered> {
  const evidence = locateEvidence(path);
  ensureOutside(evidence, held.folder, "The case", "Register a narrower folder.");
  const files = await hashFiles(evidence, options);
  if (files.length === 0) throw new Error(`${path} holds no file, so nothing was registered.`);
  const same = (item: Registered): boolean => sameJson(item.files, files);
  const after = record(held, actor, ({ evidence: items }) => {
    const known = items.find(same);
    const other = items.find((item) => item.path === evidence.path && item !== known);
    if (other) {
      throw new Error(
        `${path} is registered as ${other.evidence}, and ${differences(other.files, files)[0]}. ` +
          "Restore it, or put the new evidence in a place of its own.",
      );
    }
    const place = { by: actor.by, evidence: `E${items.length + 1}`, path: evidence.path };
    const description = options.description ?? null;
    if (!known) return [{ event: "register", ...place, description, files }];
    return known.path === place.path ? [] : [{ event: "move", ...place, evidence: known.evidence }];
  });
  return after.evidence.find(same)!;
}

/** Reads an item again, and says how it differs from the register. */
export async function changesTo(item: Registered, watching: Watching): Promise<string[]> {
  if (!existsSync(item.path)) return [`${item.path} is missing`];
  return differences(item.files, await hashFiles(locateEvidence(item.path), watching));
}

export function sizeOf(files: Pick<RegisteredFile, "size">[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

function differences(registered: RegisteredFile[], found: RegisteredFile[]): string[] {
  const [before, after] = [registered, found].map((files) =>
    new Map(files.map((f) => [f.name, f]))
  );
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    if (!after.has(name)) return `${name} is missing`;
    if (!before.has(name)) return `${name} was added`;
    const same = sameJson(before.get(name), after.get(name));
    return same ? [] : `${name} does not have the SHA-256 that was registered`;
  });
}

async function hashFiles(evidence: Evidence, watching: Watching): Promise<RegisteredFile[]> {
  const { signal = new AbortController().signal } = watching;
  const listed = filesOf(evidence);
  const total = sizeOf(listed);
  const files: RegisteredFile[] = [];
  const buffer = new Uint8Array(CHUNK_SIZE);
  let [done, paused] = [0, -Infinity];
  for (const { name, path, kind, size } of listed) {
    const progress = (at: number): void => watching.progress?.(`Hashing ${name}`, done + at, total);
    if (performance.now() - paused > PAUSE_EVERY_MS) {
      await setImmediate();
      signal.throwIfAborted();
      progress(0);
      paused = performance.now();
    }
    if (kind === "link") {
      const target = Buffer.from(Deno.readLinkSync(path));
      files.push({ name, size: target.length, sha256: sha256(target), link: true });
      continue;
    }
    try {
      const source = openFile(path, size);
      // Setting up a scan takes longer than hashing a small file.
      const hash = source.size <= buffer.length
        ? sha256(buffer.subarray(0, source.readInto(buffer, 0)))
        : await scan(source, undefined, { signal, progress });
      files.push({ name, size: source.size, sha256: hash });
      done += source.size;
    } catch (error) {
      throw new Error(`Cannot hash ${path}: ${causeOf(error)}.`, { cause: error });
    }
  }
  const [changed] = evidence.changed();
  if (changed === undefined) return files;
  throw new Error(`${changed} changed while it was being hashed. Is it still being copied?`);
}

/** Pipes and devices hold no bytes of their own, and are left out. */
function filesOf({ entries }: Evidence): Entry[] {
  return entries.filter(({ name, path, kind }) => {
    if (kind === "folder") throw new Error(`Cannot list ${path}, so its files cannot be hashed.`);
    if (kind !== "unreadable") return kind !== "other";
    if (name.includes("\ufffd")) {
      throw new Error(`The name of ${path} is not UTF-8. Register an archive of the folder.`);
    }
    attempt(`read ${path}`, () => Deno.lstatSync(path));
    return true;
  });
}
