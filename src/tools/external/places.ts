import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../crypto/digest.ts";
import type { ByteSource } from "../../evidence/byte_source.ts";
import { scan } from "../../evidence/scan.ts";
import { spill } from "../../evidence/spill.ts";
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
  const folder = dirname(path);
  await spill(folder, async (write) => void await scan(bytes, write, context));
  const [spilled] = readdirSync(folder);
  renameSync(join(folder, spilled), path);
  return path;
}
