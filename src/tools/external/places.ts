import { mkdirSync, writeSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../crypto/digest.ts";
import type { ByteSource } from "../../evidence/byte_source.ts";
import { CHUNK_SIZE, scan } from "../../evidence/scan.ts";
import { bufferOf } from "../../formats/bytes.ts";
import { baseName } from "../../formats/text.ts";
import type { Context } from "../context.ts";
import type { EvidenceFile } from "../source.ts";
import type { Place } from "./argv.ts";
import { remembered } from "./cache.ts";

/** Hashing a larger file would cost more than a cache could save, so its id stands for it. */
const MAX_HASHED = 256 * 1024 * 1024;

/** A file as a binary can open it. One inside an archive or an image is copied to scratch, once. */
export async function onDisk(context: Context, file: EvidenceFile): Promise<Place> {
  const path = file.diskPath ??
    await remembered(context, `copy ${file.id}`, () => copyToScratch(context, file));
  const identity = async (): Promise<string> => identityOf(context, file.id, await file.open());
  return { path, shown: file.id, identity };
}

/** Equal for files with equal content. */
export async function identityOf(context: Context, id: string, bytes: ByteSource): Promise<string> {
  if (bytes.size > MAX_HASHED) return `id ${id}`;
  return await remembered(context, `hash ${id}`, () => scan(bytes, undefined, context));
}

/** A path in scratch for a binary to write to. Its folder exists, and is the same for equal `key`s. */
export function inScratch(context: Context, key: string, name: string): Place {
  const folder = join(context.job.scratch, sha256(key).slice(0, 32));
  mkdirSync(folder, { recursive: true });
  return { path: join(folder, name), shown: `<scratch>/${name}`, identity: () => `${key}/${name}` };
}

async function copyToScratch(context: Context, file: EvidenceFile): Promise<string> {
  // Some programs choose a parser by the file's name, so as much of it is kept as is safe.
  const name = baseName(file.id).replace(/[^\w$.-]|^\.+$/g, "_").slice(-100) || "_";
  const { path } = inScratch(context, `copy ${file.id}`, name);
  const bytes = await file.open();
  const zeros = new Uint8Array(Math.min(CHUNK_SIZE, bytes.size));
  await using copy = await open(path, "w");
  await copy.truncate(bytes.size);
  await scan(bytes, (chunk, offset) => {
    // A volume is mostly empty, and a hole takes no room.
    if (bufferOf(chunk).equals(zeros)) return;
    for (let done = 0; done < chunk.length;) {
      done += writeSync(copy.fd, chunk, done, chunk.length - done, offset + done);
    }
  }, context);
  return path;
}
