import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Machine } from "../../cases/ntfs/machine.ts";
import { writeImage } from "../../cases/ntfs/write.ts";
import { slice } from "../../src/evidence/byte_source.ts";
import { openFile } from "../../src/evidence/file.ts";
import { isNtfsBoot } from "../../src/formats/ntfs/boot.ts";
import { readVolume } from "../../src/formats/ntfs/volume.ts";
import { readPartitionTable } from "../../src/formats/partitions/table.ts";

/** A program's output. It must succeed. */
export function run(program, ...args) {
  const { success, stdout, stderr } = new Deno.Command(program, { args: args.map(String) })
    .outputSync();
  assert.ok(success, `${program}: ${Buffer.from(stderr)}`);
  return Buffer.from(stdout);
}

export function machine(options = {}) {
  return new Machine({ seed: 7, start: "2024-03-01T09:00:00Z", ...options });
}

/** Writes a machine's image, lets `change` edit or replace its bytes, and gives its path. */
export function imageOf(temp, pc, table?, change = (_bytes) => {}) {
  const path = temp.join("image.raw");
  writeImage(pc, path, table);
  const bytes = Buffer.from(Deno.readFileSync(path));
  Deno.writeFileSync(path, change(bytes) ?? bytes);
  return path;
}

/** The volume in an image: the whole of it, or its last partition. */
export async function volumeIn(path) {
  const image = openFile(path);
  const head = new Uint8Array(512);
  image.readInto(head, 0);
  if (isNtfsBoot(head)) return { ...await readVolume(image), sector: 0 };
  const { offset, length } = readPartitionTable(image).partitions.at(-1);
  return { ...await readVolume(slice(image, offset, length)), sector: offset / 512 };
}

export function rowFor({ coverage }, kind) {
  return coverage.find((row) => row.kind === kind);
}

/** The smallest content that passes for a Windows program. */
export function program(size = 200) {
  const bytes = Buffer.alloc(size, 1);
  bytes.write("MZ");
  bytes.writeUInt32LE(128, 0x3c);
  bytes.write("PE\0\0", 128);
  return bytes;
}

/** A WIM stores a file's chunks just as WOF does, so wimlib can compress for it. */
export function compressedByWimlib(temp, content, chunkSize) {
  const [folder, wim] = [temp.join(`in${chunkSize}`), temp.join(`${chunkSize}.wim`)];
  mkdirSync(folder);
  writeFileSync(`${folder}/file`, content);
  run("wimlib-imagex", "capture", folder, wim, "--compress=xpress", `--chunk-size=${chunkSize}`);
  const blob = String(run("wimlib-imagex", "info", wim, "--blobs")).split(/\n\n+/)
    .find((text) => text.includes(`= ${content.length} bytes`));
  const [size, offset] = [/Compressed size += (\d+)/, /Offset in WIM += (\d+)/]
    .map((field) => Number(field.exec(blob)[1]));
  return readFileSync(wim).subarray(offset, offset + size);
}
