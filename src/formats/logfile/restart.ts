// The Log File Service (LFS) layer, as https://dfir.ru/2019/02/16/how-the-logfile-works/ has it.
import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { applyFixups } from "../ntfs/fixup.ts";

export const LOG_PAGE = 4096;
/** What is left of a record page after its header. */
export const PAGE_HEADER = 0x40;
export const PAYLOAD = LOG_PAGE - PAGE_HEADER;

export interface Restart {
  /** `1.1` or `2.0`; null when no restart page survives. */
  version: string | null;
  /** The size that the log was made with. */
  size: number;
  /** An LSN is a count of passes over the file, then this many bits of offset in 8-byte units. */
  offsetBits: number;
}

/** The newer of the two restart pages or, failing both, what the log's size implies. */
export function readRestart(source: ByteSource, damage: Damage): Restart {
  const found = [0, LOG_PAGE].flatMap((offset) => {
    const restart = parseRestart(read(source, offset, LOG_PAGE));
    if (!restart) damage.add("a restart page is damaged", `offset ${offset}`);
    return restart ?? [];
  });
  return found.sort((a, b) => Number(b.lsn - a.lsn))[0] ??
    { version: null, size: source.size, offsetBits: Math.floor(Math.log2(source.size)) - 2 };
}

function parseRestart(bytes: Uint8Array): Restart & { lsn: bigint } | undefined {
  const signed = hasMagic(bytes, "RSTR") || hasMagic(bytes, "CHKD");
  if (!signed || bytes.length < LOG_PAGE || !applyFixups(bytes)) return undefined;
  const page = new Struct(bytes, "restart page");
  const area = page.u16(0x18);
  if (page.u32(0x14) !== LOG_PAGE || area + 0x30 > LOG_PAGE) return undefined;
  const [offsetBits, size] = [64 - page.u32(area + 0x10), page.size64(area + 0x18)];
  if (offsetBits < 10 || offsetBits > 31 || size > 2 ** (offsetBits + 3)) return undefined;
  const version = `${page.u16(0x1c)}.${page.u16(0x1a)}`;
  return { version, size, offsetBits, lsn: page.u64(area) };
}
