import { EvidenceError } from "../../evidence/byte_source.ts";
import { Damage } from "../../formats/damage.ts";
import { plainName } from "../../formats/table/layout.ts";
import { parseTime } from "../../formats/time.ts";
import { Journal } from "../../formats/usn/journal.ts";
import { Reason } from "../../formats/usn/record.ts";
import { inOrder } from "../../formats/usn/stream.ts";
import type { Context } from "../context.ts";
import type { Reading, Source } from "../source.ts";
import { readExport } from "../read_export.ts";
import { MFTECMD_J } from "./usn_layout.ts";

/** MFTECmd writes flags by name: `DataExtend|FileCreate`, `Hidden|System`. */
const REASONS = flagsByName(Reason);
const ATTRIBUTES = flagsByName({
  ReadOnly: 0x1,
  Hidden: 0x2,
  System: 0x4,
  Directory: 0x10,
  Archive: 0x20,
  Device: 0x40,
  Normal: 0x80,
  Temporary: 0x100,
  SparseFile: 0x200,
  ReparsePoint: 0x400,
  Compressed: 0x800,
  Offline: 0x1000,
  NotContentIndexed: 0x2000,
  Encrypted: 0x4000,
  IntegrityStream: 0x8000,
  Virtual: 0x10000,
  NoScrubData: 0x20000,
  HasEa: 0x40000,
  RecallOnOpen: 0x40000,
  Pinned: 0x80000,
  Unpinned: 0x100000,
  RecallOnDataAccess: 0x400000,
});

export async function readUsnExport(source: Source, context: Context): Promise<Reading<Journal>> {
  const rows = new Journal();
  const damage = new Damage();
  const reading = await readExport(source, MFTECMD_J, context, (cells, [cited]) => {
    const { entry, sequence, parent, parentSequence, usn, time } = cells;
    if (entry === null || sequence === null || usn === null || time === null || "row" in cited) {
      throw new EvidenceError("a row lacks its entry, sequence, USN or time");
    }
    if (cells.name === "") throw new EvidenceError("a row has no name");
    const reasons = readFlags(cells.reasons, REASONS, damage);
    if (reasons === 0) throw new EvidenceError("a row has no reason that is known");
    rows.add({
      usn: Number(usn),
      entry,
      sequence,
      parent: parent ?? 0,
      parentSequence: parentSequence ?? 0,
      time: parseTime(time),
      reasons,
      attributes: readFlags(cells.attributes, ATTRIBUTES, damage),
      place: cited.offset,
      size: cited.length,
    }, cells.name);
  });
  if (reading.records === 0) throw new EvidenceError(`this ${reading.note} lists no records`);
  const journal = inOrder(rows);
  journal.hasFractions = reading.value.precision < 1;
  const note = journal.hasFractions
    ? reading.note
    : `${reading.note}; its times have lost their fractions, so less can be told from them`;
  const problems = [...reading.problems ?? [], ...damage.problems];
  return { ...reading, value: journal, span: journal.span, problems, note };
}

function flagsByName(flags: Record<string, number>): Map<string, number> {
  return new Map(Object.entries(flags).map(([name, bit]) => [plainName(name), bit]));
}

/** Flags that have no name in the exporter's own list make it write the number. */
function readFlags(text: string, names: Map<string, number>, damage: Damage): number {
  let flags = 0;
  for (const name of text.split(/[|,]/)) {
    const bits = names.get(plainName(name)) ?? Number(name);
    if (Number.isNaN(bits)) {
      damage.add("a reason or attribute is not known", `"${name.slice(0, 40)}"`);
    }
    flags |= bits;
  }
  return flags >>> 0;
}
