import { type ByteSource, EvidenceError, read } from "../../evidence/byte_source.ts";
import { scanAhead, type Watch } from "../../evidence/scan.ts";
import { viewOf } from "../bytes.ts";
import { Damage } from "../damage.ts";
import { Journal } from "./journal.ts";
import { RANGE_VERSION, recordLength, USN_PAGE, usnAt } from "./record.ts";

interface UsnReading {
  journal: Journal;
  /** With those of version 4, which list written ranges and have no time or name to keep. */
  records: number;
  /** Runs of zeros between records that are longer than a page's padding. */
  holes: number;
  problems: string[];
  sha256: Promise<string>;
}

/** Reads `$UsnJrnl:$J`, whether its zeros are sparse, stripped or written out. */
export async function readJournal(source: ByteSource, watch?: Watch): Promise<UsnReading> {
  if (source.size === 0) throw new EvidenceError("the journal is empty (0 bytes)");
  const journal = new Journal();
  // The stream may be mostly zeros, so no more is set aside than the usual 32 MiB need.
  journal.reserve(Math.min(Math.ceil(source.size / 64), 2 ** 19));
  const damage = new Damage();
  let records = 0;
  let position = 0;
  let lost = false;
  let [holes, end, expected] = [0, Infinity, Infinity];

  const { sha256 } = await scanAhead(source, (chunk, base) => {
    const whole = viewOf(chunk);
    let at = position - base;
    while (at + 4 <= chunk.length) {
      if (whole.getUint32(at, true) === 0) {
        at += 8;
        continue;
      }
      const crosses = at + Math.min(whole.getUint32(at, true), USN_PAGE) > chunk.length;
      const view = crosses ? viewOf(read(source, base + at, USN_PAGE)) : whole;
      const start = crosses ? 0 : at;
      const length = recordLength(view, start);
      if (length > 0) {
        records++;
        // NTFS pads only up to the start of a page, so other zeros have replaced records.
        const [usn, skipped] = [usnAt(view, start), base + at - end];
        if (skipped >= USN_PAGE) holes++;
        else if (skipped > 0 && usn === expected + skipped && usn % USN_PAGE !== 0 && !lost) {
          damage.add("records have been zeroed", `offset ${end}`);
        }
        end = base + at + length;
        expected = usn + length;
        if (view.getUint16(start + 4, true) !== RANGE_VERSION) {
          journal.addBytes(view, start, base + at);
        }
      } else if (!lost) {
        const claimed = view.getUint32(start, true);
        const cut = claimed <= USN_PAGE && base + at + claimed > source.size;
        damage.add(
          cut ? "the last record is cut short" : "bytes that are no record",
          `offset ${base + at}`,
        );
      }
      lost = length === 0;
      at += length || 8;
    }
    position = base + at;
  }, watch);

  if (records === 0 && damage.problems.length > 0) {
    throw new EvidenceError(`no USN record could be read: ${damage.problems.join("; ")}`);
  }
  return { journal: inOrder(journal), records, holes, problems: damage.problems, sha256 };
}

/** By USN, each record once: a sorted export or a joined copy has them in another order. */
export function inOrder(journal: Journal): Journal {
  const { usn, length } = journal;
  let sorted = true;
  for (let index = 1; sorted && index < length; index++) sorted = usn[index - 1] < usn[index];
  if (sorted) return journal;
  const order = Uint32Array.from({ length }, (_, index) => index).sort((a, b) => usn[a] - usn[b]);
  const result = new Journal();
  order.forEach((index, at) => {
    if (usn[index] !== usn[order[at - 1]]) result.add(journal.record(index), journal.name(index));
  });
  return result;
}
