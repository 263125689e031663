// Valid inputs of the formats that cases/ has no writer for.
import { Buffer } from "node:buffer";
import CFB from "cfb";
import { bytesOf, struct, u16, wide } from "../../cases/windows/fields.ts";
import { writeLink } from "../../cases/windows/lnk.ts";
import type { Layout } from "../../src/formats/table/layout.ts";
import { parseTime } from "../../src/formats/time.ts";
import { CHECKSUMS } from "./checksums.ts";

export const TIME = "2024-03-12T09:30:07.4183266Z";
export const PROGRAM = "C:\\Users\\Public\\a.exe";
export const LINK = writeLink({ path: PROGRAM, arguments: "-x", modified: TIME, size: 3 });

export function automaticJumpList(): Uint8Array {
  const entry = struct(130, { 88: 1, 100: parseTime(TIME), 108: 1, 128: u16(PROGRAM.length) });
  const file = CFB.utils.cfb_new();
  CFB.utils.cfb_add(file, "DestList", bytesOf(struct(32, { 0: 4, 4: 1 }), entry, wide(PROGRAM), 0));
  CFB.utils.cfb_add(file, "1", Buffer.from(LINK));
  CFB.utils.cfb_add(file, "2", bytesOf(LINK, new Uint8Array(5000)));
  return CFB.write(file, { type: "buffer" });
}

export function customJumpList(): Uint8Array {
  const linkClass = LINK.subarray(4, 20);
  return bytesOf(2, 1, 0, 2, 2, linkClass, LINK, linkClass, LINK, 0xbabffbab);
}

/** A hive that was being written, and a log of either format that holds all its bins. */
export function dirtyHive(name: string, clean: Uint8Array, format: "DIRT" | "HvLE") {
  const [hive, head] = [Buffer.from(clean), Buffer.from(clean.subarray(0, 512))];
  const [bins, sequence] = [clean.subarray(4096), hive.readUInt32LE(8)];
  hive.writeUInt32LE(sequence + 1, 4);
  head.writeUInt32LE(format === "DIRT" ? 1 : 6, 28);
  for (const block of [hive, head]) CHECKSUMS.regf(block, block);
  const size = bins.length + 512;
  const body = format === "DIRT"
    ? struct(size, { 0: format, 4: Buffer.alloc(bins.length / 4096, 0xff), 512: bins })
    : struct(size, {
      0: bytesOf(format, size, 0, sequence, bins.length, 1),
      44: bins.length,
      48: bins,
    });
  if (format === "HvLE") CHECKSUMS.HvLE(body, body);
  return { [name]: hive, [`${name}.LOG1`]: bytesOf(head, body) };
}

/** Cells that a column's type alone would not make valid. */
const CELLS = {
  Hash: "1A2B3C4D",
  SHA1: "ab".repeat(20),
  ParsingError: false,
  IsAds: false,
  ParentPath: ".\\Users",
  FileName: "a.exe",
  UpdateReasons: "FileCreate|BasicInfoChange|Close",
  FileAttributes: "Archive",
  HiveType: "NtUser",
  KeyPath: "ROOT\\Software\\Microsoft\\Windows\\CurrentVersion\\Run",
  ValueType: "RegSz",
  URL: "https://www.dropbox.com/upload?a=1",
  Channel: "Security",
  Provider: "Microsoft-Windows-Security-Auditing",
  EventId: 4688,
  Payload: JSON.stringify({
    EventData: { Data: [{ "@Name": "NewProcessName", "#text": PROGRAM }] },
  }),
};

/** An export with every column of a layout, as CSV and as JSON lines. */
export function exportsOf({ required, optional }: Layout): Record<string, string>[] {
  const rows = [40, 41, 42].map((number) => {
    const byType = { time: TIME, integer: number, big: number, boolean: true };
    const columns = Object.values({ ...required, ...optional });
    return Object.fromEntries(
      columns.map(([type, name]) => [name, CELLS[name] ?? byType[type] ?? PROGRAM]),
    );
  });
  const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(quoted))];
  return [{ "export.csv": `${lines.join("\r\n")}\r\n` }, { "export.json": jsonLines(rows) }];
}

export function plasoTimeline(): string {
  const run = "HKEY_CURRENT_USER\\Software\\Microsoft\\Windows\\CurrentVersion\\Run";
  const values = [{ name: "a", data_type: "REG_SZ", data: PROGRAM }];
  return jsonLines(
    Object.entries({
      "prefetch:execution": { executable: "A.EXE", prefetch_hash: 7, mapped_files: [PROGRAM] },
      "registry:run": { key_path: run, entries: [`a: ${PROGRAM}`] },
      "registry:key_value": { key_path: run, values },
      "registry:appcompatcache": { path: PROGRAM, entry_index: 1 },
      "lnk:link": { local_path: PROGRAM, file_size: 3, drive_type: 2, drive_serial_number: 9 },
    }).map(([type, fields]) => ({
      data_type: `windows:${type}`,
      timestamp_desc: "Last Time Executed",
      timestamp: Date.parse(TIME) * 1000,
      date_time: { __class_name__: "Filetime", timestamp: Number(parseTime(TIME)) },
      ...fields,
    })),
  );
}

export const BODYFILE = ["", " ($FILE_NAME)", ":ads", " (deleted)"].map((suffix, at) =>
  `0|/Users/a.exe${suffix}|4${at >> 1}-128-1|r/rrwxrwxrwx|0|0|9${`|171023580${at}`.repeat(4)}\n`
).join("");

export function jsonLines(rows: object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}
