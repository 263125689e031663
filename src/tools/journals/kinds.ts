import { read } from "../../evidence/byte_source.ts";
import { hasMagic, viewOf } from "../../formats/bytes.ts";
import type { Log } from "../../formats/logfile/log.ts";
import { hasLayout } from "../../formats/table/head.ts";
import { baseName } from "../../formats/text.ts";
import type { Journal } from "../../formats/usn/journal.ts";
import { startsWithRecord, USN_PAGE } from "../../formats/usn/record.ts";
import type { EvidenceFile, SourceKind } from "../source.ts";
import { MFTECMD_J } from "./usn_layout.ts";

/** As collectors spell it: `$J`, `$UsnJrnl:$J`, `$UsnJrnl%3A$J`, `$UsnJrnl_$J.bin`. */
const JOURNAL_NAME = /^(\$usnjrnl(:|%3a|[_.-])?)?(\$|%24)j(\.bin)?$/i;
/** NTFS keeps the journal's end this close to the end of its stream. */
const TAIL = 1024 * 1024;

export const logfile: SourceKind<Log> = {
  kind: "logfile",
  class: "logfile",
  recognise: ({ name }, head) =>
    /^\$logfile$/i.test(baseName(name)) ||
    [0, 4096].some((at) => hasMagic(head, "RSTR\x1e\0", at) || hasMagic(head, "CHKD\x1e\0", at)),
  async read({ bytes }, context) {
    const [{ readLog }, { spanOf }] = await Promise.all([
      import("../../formats/logfile/log.ts"),
      import("../../formats/logfile/clock.ts"),
    ]);
    const { log, problems, sha256 } = await readLog(bytes, context);
    const reading = { value: log, records: log.length, span: spanOf(log), problems, sha256 };
    const gaps = log.run[log.length - 1];
    if (gaps > 0) return { ...reading, note: `gaps in its span, as a mount leaves: ${gaps}` };
    if (log.length > 0) return reading;
    const note = "the log holds no records, as after a format or a Linux driver: it covers nothing";
    return { ...reading, absent: true, note };
  },
};

export const usn: SourceKind<Journal> = {
  kind: "usn",
  class: "usn",
  recognise: (file, head) =>
    JOURNAL_NAME.test(baseName(file.name)) || startsWithRecord(viewOf(head)) ||
    (isZero(head) && endsWithRecords(file)),
  async read({ bytes }, context) {
    const { readJournal } = await import("../../formats/usn/stream.ts");
    const { journal, holes, ...counted } = await readJournal(bytes, context);
    const note = holes > 0
      ? `holes between its records, which it does not cover: ${holes}`
      : undefined;
    const reading = { value: journal, span: journal.span, note, ...counted };
    if (counted.records > 0) return reading;
    return { ...reading, problems: ["it holds only zeros: its records were wiped or not copied"] };
  },
};

const usnExport: SourceKind<Journal> = {
  kind: "usn",
  class: "usn",
  recognise: (_file, head) => hasLayout(MFTECMD_J, head),
  read: async (source, context) => (await import("./usn_export.ts")).readUsnExport(source, context),
};

function isZero(bytes: Uint8Array): boolean {
  return bytes.every((byte) => byte === 0);
}

/** A journal whose trimmed start was copied as zeros is known by its last page that is in use. */
function endsWithRecords(file: EvidenceFile): boolean {
  const source = !file.head && file.size > USN_PAGE ? file.open() : undefined;
  if (!source || source instanceof Promise) return false;
  const last = Math.floor((file.size - 1) / USN_PAGE) * USN_PAGE;
  for (let offset = last; offset >= Math.max(0, last - TAIL); offset -= USN_PAGE) {
    const page = read(source, offset, USN_PAGE);
    if (!isZero(page)) return startsWithRecord(viewOf(page));
  }
  return false;
}

export const kinds: SourceKind[] = [logfile, usn, usnExport];
