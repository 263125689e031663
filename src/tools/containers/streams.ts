// What a stream's first bytes say of where it belongs.
import { read } from "../../evidence/byte_source.ts";
import { attempt } from "../../formats/attempt.ts";
import { Struct } from "../../formats/bytes.ts";
import { encodingOf, firstLines } from "../../formats/table/head.ts";
import { formatTime } from "../../formats/time.ts";
import { HEAD_SIZE, type Source } from "../source.ts";
import { folderOf, labelOf } from "./labels.ts";

/** In MFTECmd's output the first row is `$MFT`, and its first time is when that was created. */
const EXPORTED_BIRTH = /\$MFT\b.*?(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d\.\d{7})/;

/** Whether it is a tool's text about a stream, and not the stream. */
export function isExport({ bytes }: Source): boolean {
  const head = attempt(() => read(bytes, 0, 64));
  return !!head?.length &&
    (encodingOf(head) !== "utf-8" || !head.some((b) => b === 0 || b === 0xff));
}

/**
 * For each export of an $MFT that shows when its volume was formatted, the one $MFT here that was
 * made at that instant, or `null` when there is none. Other exports are left out.
 */
export function exportOrigins(sources: Source[]): Map<Source, Source | null> {
  const tables = sources.filter(({ kind }) => kind.kind === "mft");
  const natives = Map.groupBy(tables.filter((table) => !isExport(table)), birthOf);
  const origins = new Map<Source, Source | null>();
  for (const table of natives.size > 0 ? tables.filter(isExport) : []) {
    const [, day, time] = EXPORTED_BIRTH.exec(firstLines(read(table.bytes, 0, HEAD_SIZE))) ?? [];
    const same = natives.get(`${day}T${time}Z`) ?? [];
    // Machines that were cloned from one image share the instant, so the names must agree too.
    const fitting = same.filter((native) => labelsAbove(table).isSubsetOf(labelsAbove(native)));
    if (fitting.length === 1) origins.set(table, fitting[0]);
    else if (day && same.length === 0 && !natives.has(undefined)) origins.set(table, null);
  }
  return origins;
}

function labelsAbove({ id }: Source): Set<string> {
  return new Set(folderOf(id).split("/").map(labelOf).filter(Boolean));
}

/** The creation time in the `$STANDARD_INFORMATION` that starts the first record. */
function birthOf({ bytes }: Source): string | undefined {
  return attempt(() => {
    const record = new Struct(read(bytes, 0, 256), "record");
    const attribute = record.u16(20);
    if (record.u32(attribute) !== 0x10) return undefined;
    return formatTime(record.u64(attribute + record.u16(attribute + 20)));
  });
}

/** What one volume cannot have two of: each stream, and each format of export of it. */
export function slotOf(source: Source, foreign: Set<Source>): string {
  const native = !isExport(source) || foreign.has(source);
  return source.kind.kind + (native ? "" : `:${/[^.]*$/.exec(source.id.toLowerCase())}`);
}
