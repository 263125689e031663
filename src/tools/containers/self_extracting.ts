// An archive behind a program that unpacks it. The program is never run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { bufferOf, hasMagic } from "../../formats/bytes.ts";
import type { EvidenceFile } from "../source.ts";
import { driveOf } from "./labels.ts";

/** A zip ends in 22 bytes and a comment, or a signed program's certificate, of up to 64 KiB. */
const ZIP_END = 22 + 0xffff;
const LARGEST_STUB = 1024 * 1024;
const SYSTEM_FOLDER = /^(Users|Windows|Program(Data| Files.*)|\$Recycle\.Bin)$/i;
/** A stub holds the bare signature too, so what must follow it is matched as well. */
const OTHER_ARCHIVES = {
  // deno-lint-ignore no-control-regex
  "7z": /7z\xbc\xaf\x27\x1c\0[\x02-\x04]/,
  // deno-lint-ignore no-control-regex
  rar: /Rar!\x1a\x07(\0..s|\x01\0.{5}\x01)/s,
};

export function isSelfExtractingZip(file: EvidenceFile): boolean {
  const bytes = programOf(file);
  return !!bytes && !!attempt(() => {
    const start = Math.max(0, bytes.size - ZIP_END);
    const tail = bufferOf(read(bytes, start));
    const end = tail.lastIndexOf("PK\x05\x06", -22, "latin1");
    if (end < 0) return false;
    const directory = start + end - tail.readUInt32LE(end + 12);
    const isZip64 = hasMagic(tail, "PK\x06\x07", end - 20);
    return isZip64 || (directory > 0 && hasMagic(read(bytes, directory, 4), "PK\x01\x02"));
  });
}

/** The kind of archive that a program carries, among those that are not read. */
export function otherArchiveIn(file: EvidenceFile): string | undefined {
  const bytes = programOf(file);
  const start = bytes && attempt(() => bufferOf(read(bytes, 0, LARGEST_STUB)).toString("latin1"));
  return Object.entries(OTHER_ARCHIVES).find(([, magic]) => magic.test(start ?? ""))?.[0];
}

/** One that the examiner put in the evidence. Those in a collected drive are its installers. */
function programOf(file: EvidenceFile): ByteSource | undefined {
  if (!file.diskPath || !/\.exe$/i.test(file.name)) return undefined;
  if (liesInDrive(file.id, file.diskPath)) return undefined;
  const bytes = file.open();
  return bytes instanceof Promise ? undefined : bytes;
}

/** A drive is known by its name, its usual folders or its Windows, and a profile by its AppData. */
function liesInDrive(id: string, diskPath: string): boolean {
  return id.split("/").slice(0, -1).some((name, depth, folders) => {
    const above = join(diskPath, "../".repeat(folders.length - depth + 1));
    return driveOf(name) || SYSTEM_FOLDER.test(name) ||
      ["Windows", "WINDOWS", "AppData"].some((mark) => existsSync(join(above, mark)));
  });
}
