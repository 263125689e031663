import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { dirname, join } from "node:path";
import * as zip from "@zip.js/zip.js/index.min.js";
import { read } from "../../src/evidence/byte_source.ts";
import type { Context } from "../../src/tools/context.ts";
import { discover } from "../../src/tools/discover.ts";
import { Inventory } from "../../src/tools/inventory.ts";
import { Job } from "../../src/tools/job.ts";
import { tempFolder } from "../support/temp.ts";

export type Files = Record<string, Uint8Array | string>;

/** Discovery alone, with every source read. */
export async function survey(evidence: string, job: Partial<Job> = {}) {
  const scratch = tempFolder();
  const inventory = new Inventory();
  const context = {
    job: Job.parse({ evidence, scratch: scratch.path, ...job }),
    inventory,
    signal: new AbortController().signal,
    progress() {},
  } as unknown as Context;
  await discover(context);
  for (const source of inventory.unread) await inventory.load(source, context);
  await inventory.hashed();
  return {
    inventory,
    scratch: scratch.path,
    /** A source's status and note. */
    row: (id: string) =>
      inventory.coverage.filter(({ source }) => source === id)
        .map(({ status, note }) => note ? `${status}: ${note}` : status).join(" | "),
    bytes: async (id: string, offset?: number, length?: number) =>
      Buffer.from(read(await inventory.bytes(id), offset, length)),
    [Symbol.dispose]: scratch[Symbol.dispose],
  };
}

export function folderWith(files: Files) {
  const temp = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(temp.path, name)), { recursive: true });
    Deno.writeFileSync(join(temp.path, name), Buffer.from(content as string));
  }
  return temp;
}

export function run(cwd: string, program: string, ...args: string[]): void {
  const { success, stderr } = new Deno.Command(program, { args, cwd }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
}

/** Writes `pc.E01` and its further segments, of 1 MiB each. */
export function acquire(cwd: string, raw: string, ...options: string[]): void {
  run(cwd, "ewfacquire", "-uq", "-t", "pc", "-S", "1MiB", ...options, raw);
}

export function convert(cwd: string, raw: string, name: string, options: string): void {
  const format = name.endsWith("x") ? "vhdx" : "vpc";
  run(cwd, "qemu-img", "convert", "-f", "raw", "-O", format, "-o", options, raw, name);
}

/** Seeded bytes in which stretches of noise, text and zeros take turns. */
export function media(size: number): Buffer {
  const bytes = Buffer.alloc(size);
  for (let i = 0, state = 1; i < size; i++) {
    state = Math.imul(state, 1664525) + 1013904223;
    bytes[i] = [state >>> 24, state >>> 24, 97 + (state >>> 30), 0][Math.floor(i / 100_000) % 4];
  }
  return bytes;
}

/** The least that reads as an NTFS boot sector. */
export function bootSector(): Buffer {
  const sector = Buffer.alloc(512);
  sector.write("\xebR\x90NTFS    \0\x02\x08", "latin1");
  sector.writeUInt32LE(100_000, 0x28);
  sector.writeUInt32LE(4, 0x30);
  sector.writeUInt32LE(2, 0x38);
  sector.set([0xf6, 0, 0, 0, 1], 0x40);
  sector.writeUInt16LE(0xaa55, 510);
  return sector;
}

/** For archives that no archiver would write. */
export async function zipOf(files: Files, level = 6): Promise<Uint8Array> {
  const writer = new zip.ZipWriter(new zip.Uint8ArrayWriter(), { level, useWebWorkers: false });
  for (const [name, content] of Object.entries(files)) {
    await writer.add(
      name,
      new zip.Uint8ArrayReader(new Uint8Array(Buffer.from(content as string))),
    );
  }
  return await writer.close();
}
