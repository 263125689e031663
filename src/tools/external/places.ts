import { mkdirSync, writeSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../crypto/digest.ts";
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
  return { path, shown: file.id, identity: () => identityOf(context, file) };
}

/** Equal for files with equal content. */
export async function identityOf(context: Context, file: EvidenceFile): Promise<string> {
  if (file.size > MAX_HASHED) return `id ${file.id}`;
  const hash = async (): Promise<string> => scan(await file.open(), undefined, context);
  return await remembered(context, `hash ${file.id}`, hash);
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
