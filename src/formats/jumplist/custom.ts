import { EvidenceError } from "../../evidence/byte_source.ts";
import { salvage } from "../salvage.ts";
import { bufferOf, hasMagic, Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { parseLink } from "../lnk/lnk.ts";
import { LINK_MAGIC } from "../lnk/magic.ts";

const FOOTER = "\xab\xfb\xbf\xba";

/** The links of a `.customDestinations-ms` file, found by their headers so that damage is local. */
export function parseCustom(bytes: Uint8Array, damage: Damage): ReturnType<typeof parseLink>[] {
  const file = new Struct(bytes, "jump list");
  if (file.u32(0) !== 2) throw new EvidenceError("it has no custom jump list header");
  const categories = file.u32(4);
  if (categories > 0 && !hasMagic(bytes, FOOTER, bytes.length - 4)) damage.add("it is cut short");
  const find = (from: number): number => bufferOf(bytes).indexOf(LINK_MAGIC, from, "latin1");
  const links: ReturnType<typeof parseLink>[] = [];
  for (let at = find(0); at >= 0;) {
    const rest = file.struct(at, file.length - at, "shell link");
    const link = salvage(damage, "a link is cut short", () => parseLink(rest, damage));
    if (link) links.push(link);
    at = find(at + (link?.range.length ?? 1));
  }
  return links;
}
