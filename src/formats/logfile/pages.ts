import type { ByteSource } from "../../evidence/byte_source.ts";
import { scanAhead, type Watch } from "../../evidence/scan.ts";
import { hasMagic, viewOf } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { applyFixups } from "../ntfs/fixup.ts";
import { LOG_PAGE, PAGE_HEADER, PAYLOAD, type Restart } from "./restart.ts";

/** The circular area starts after the tail pages of LFS 1.1, or after the fast pages of 2.0. */
export const FIRST_PAGES = [4, 34];

export interface Page {
  /** Which page of the file holds it. */
  index: number;
  /** Which page it stands for: another, if it is a tail or fast page. */
  home: number;
  /** The pass over the file in which it was written. */
  pass: number;
  /** The offset, in 8-byte units, of the last record that starts or goes on in it. */
  newest: number;
  /** Whether a record ends in it. */
  ends: boolean;
  /** Set for what the pass before may have left behind the records of a tail or fast page. */
  slack?: true;
}

interface Pages {
  /** Oldest first, and of two copies of one page only the fuller. */
  pages: Page[];
  /** Whether every byte is 0xFF: NTFS has never written to this log. */
  blank: boolean;
  sha256: Promise<string>;
}

/** Copies what each record page holds into `payloads`, end to end, with its fixups undone. */
export async function readPages(
  source: ByteSource,
  restart: Restart,
  payloads: Uint8Array,
  damage: Damage,
  watch?: Watch,
): Promise<Pages> {
  const found: Page[] = [];
  const page = new Uint8Array(LOG_PAGE);
  const view = viewOf(page);
  let blank = true;
  const { sha256 } = await scanAhead(source, (chunk, base) => {
    for (let at = 0; at + LOG_PAGE <= chunk.length; at += LOG_PAGE) {
      const index = (base + at) / LOG_PAGE;
      page.set(chunk.subarray(at, at + LOG_PAGE));
      if (isUnused(view)) continue;
      blank = false;
      if (index < 2) continue;
      if (!hasMagic(page, "RCRD")) damage.add("a page has no signature", `offset ${base + at}`);
      else if (!applyFixups(page)) damage.add("a page fails its fixup", `offset ${base + at}`);
      else {
        payloads.set(page.subarray(PAGE_HEADER), index * PAYLOAD);
        const own = describe(view, index, restart);
        found.push(own);
        if (own.home !== index && own.pass > 0) {
          found.push({ ...own, pass: own.pass - 1, newest: -Number.MAX_VALUE, slack: true });
        }
      }
    }
  }, watch);
  found.sort((a, b) =>
    a.pass - b.pass || a.home - b.home || b.newest - a.newest || b.index - a.index
  );
  const pages = found.filter(({ pass, home }, i) =>
    pass !== found[i - 1]?.pass || home !== found[i - 1].home
  );
  return { pages, blank, sha256 };
}

function isUnused(page: DataView): boolean {
  for (let at = 0; at < LOG_PAGE; at += 4) if (page.getInt32(at) !== -1) return false;
  return true;
}

/**
 * Copies are known by content, since a log that changed version keeps those of the other. A tail
 * page has a file offset where others have an LSN, and no LSN points at the start of a page.
 */
function describe(page: DataView, index: number, { offsetBits }: Restart): Page {
  const [lastLsn, lastEndLsn] = [page.getBigUint64(8, true), page.getBigUint64(0x20, true)];
  const isTail = index < FIRST_PAGES[0] && lastLsn % BigInt(LOG_PAGE) === 0n;
  const fastHome = page.getUint32(0x3c, true) / LOG_PAGE;
  const isFast = index < FIRST_PAGES[1] && Number.isInteger(fastHome) && fastHome >= FIRST_PAGES[1];
  const home = isTail ? Number(lastLsn) / LOG_PAGE : isFast ? fastHome : index;
  const lsn = isTail ? lastEndLsn : lastLsn;
  const [pass, newest] = [lsn >> BigInt(offsetBits), BigInt.asUintN(offsetBits, lsn)].map(Number);
  // A page that only goes on with a record from the end of the file belongs to the next pass.
  const wrapped = newest * 8 >= (home + 1) * LOG_PAGE;
  return {
    index,
    home,
    pass: wrapped ? pass + 1 : pass,
    newest: wrapped ? newest - 2 ** offsetBits : newest,
    ends: (page.getUint32(0x10, true) & 1) !== 0,
  };
}
