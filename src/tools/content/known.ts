import { appendFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { CHUNK_SIZE } from "../../evidence/scan.ts";
import { hasMagic } from "../../formats/bytes.ts";
import { isHashList, searchDatabase, searchText } from "../../formats/nsrl/nsrl.ts";
import { isSqlite } from "../../formats/sqlite/schema.ts";
import type { Context } from "../context.ts";
import { remembered } from "../external/cache.ts";
import { failureRow } from "../inventory.ts";
import type { Observed } from "../observation.ts";
import { HEAD_SIZE } from "../source.ts";
import { type Input, inputsOf } from "./inputs.ts";
import { knownFile } from "./observations.ts";

/** In a folder or a zip, NIST's lists lie among others, of makers, products and checksums. */
const LISTS = /NSRLFile[^/]*\.txt$|\.(db|sqlite3?|zip)$/i;

type Note = (hash: string, innocent: boolean) => void;
type Write = (piece: Uint8Array) => void;

/** A file of a list, plain or zipped. */
interface Stored {
  head: Uint8Array;
  path(): string | Promise<string>;
  stream(write: Write): void | Promise<void>;
}

/** Which of these SHA-1 and SHA-256 hashes the user's lists have. */
export async function lookUp(
  context: Context,
  hashes: string[],
): Promise<Observed<typeof knownFile>[]> {
  const wanted = new Set(hashes.map((hash) => hash.toLowerCase()));
  const known = new Map<string, Observed<typeof knownFile>>();
  for (const input of inputsOf(context, "nsrl", LISTS)) {
    const note: Note = (hash, innocent) => {
      if (known.has(hash) && innocent) return;
      known.set(hash, knownFile.make("nsrl", [], { hash, list: input.name, innocent }));
    };
    try {
      for (const stored of await storedIn(context, input)) await search(stored, wanted, note);
    } catch (error) {
      context.signal.throwIfAborted();
      context.gap(failureRow(input.name, "nsrl", error));
    }
  }
  return [...known.values()];
}

async function search(
  { head, path, stream }: Stored,
  wanted: Set<string>,
  note: Note,
): Promise<void> {
  if (isSqlite(head)) return searchDatabase(await path(), wanted, note);
  if (!isHashList(head)) {
    throw new EvidenceError(
      "it is neither an RDS v3 database nor a list whose rows start with a SHA-1",
    );
  }
  const take = searchText(wanted, note);
  await stream(take);
  take();
}

async function storedIn(context: Context, { path, bytes }: Input): Promise<Stored[]> {
  const streamOf = (source: ByteSource) => async (write: Write): Promise<void> => {
    for (let at = 0; at < source.size; at += CHUNK_SIZE) {
      write(read(source, at, CHUNK_SIZE));
      await setImmediate(undefined, { signal: context.signal });
      context.progress(at, source.size);
    }
  };
  const head = read(bytes, 0, HEAD_SIZE);
  if (!hasMagic(head, "PK\x03\x04")) return [{ head, path: () => path, stream: streamOf(bytes) }];

  const { listZip } = await import("../../formats/archive/zip.ts");
  const all = await listZip(bytes);
  const entries = all.filter(({ name }) =>
    all.length === 1 || LISTS.test(name) && !name.startsWith("__MACOSX/")
  );
  if (entries.length === 0) throw new EvidenceError("the zip holds no NSRLFile.txt and no .db");
  return Promise.all(entries.map(async (entry): Promise<Stored> => {
    const stream = "inPlace" in entry ? streamOf(entry.inPlace()) : entry.extract;
    const unpack = async (): Promise<string> => {
      const copy = Deno.makeTempFileSync({ dir: context.job.scratch });
      await stream((piece) => appendFileSync(copy, piece));
      return copy;
    };
    return {
      head: "inPlace" in entry ? read(entry.inPlace(), 0, HEAD_SIZE) : await entry.head(HEAD_SIZE),
      path: () => remembered(context, `unpacked ${path}/${entry.name}`, unpack),
      stream,
    };
  }));
}
