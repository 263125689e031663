// A $MFT of ten million records, beside the million that it repeats.
import { Buffer } from "node:buffer";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DATA, extentsOf, parseRecord } from "../../src/formats/ntfs/record.ts";
import { cached, investigation, type Measure, memoryLimit, ratio, type Row } from "./measure.ts";
import { cachedSystemVolume } from "./system_volume.ts";

const RECORD = 1024;
const OWN_RECORDS = 32;

export async function benchmark(measure: Measure): Promise<Row[]> {
  const mft = join((await cachedSystemVolume()).streams, "$MFT");
  const folder = await cached("mft-10m-1", (folder) => repeat(mft, join(folder, "$MFT"), 10));
  const million = await measure({ ...investigation(mft), name: "1,000,000 records" });
  const ten = await measure(investigation(join(folder, "$MFT")));
  return [
    ratio("time, 10,000,000 records", ten, million, 12),
    memoryLimit("memory, 10,000,000 records", ten, 2000),
  ];
}

/** Each copy is renumbered, and its files lie in the folders of the first. */
function repeat(from: string, to: string, times: number): void {
  const table = readFileSync(from);
  const [data] = extentsOf(parseRecord(Buffer.from(table.subarray(0, RECORD)), 0, 0), DATA);
  for (const field of [0x28, 0x30, 0x38]) {
    table.writeBigUInt64LE(BigInt(table.length * times), data.raw.base + field);
  }
  const records = table.length / RECORD;
  for (let copy = 0; copy < times; copy++) {
    if (copy === 1) table.fill(0, 0, OWN_RECORDS * RECORD);
    for (let row = 0; copy > 0 && row < records; row++) {
      if (table[row * RECORD]) table.writeUInt32LE(copy * records + row, row * RECORD + 0x2c);
    }
    appendFileSync(to, table);
  }
}
