import { EvidenceError } from "../../evidence/byte_source.ts";
import { attempt } from "../attempt.ts";
import { bufferOf, hasMagic, Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { parseLink } from "../lnk/lnk.ts";
import { LINK_MAGIC } from "../lnk/magic.ts";
import { salvage } from "../salvage.ts";

const FOOTER = "\xab\xfb\xbf\xba";
/** The types of category that list links. The other stands for Frequent or Recent. */
const [NAMED, TASKS] = [0, 2];

/** The links of a `.customDestinations-ms` file, found by their headers so that damage is local. */
export function parseCustom(bytes: Uint8Array, damage: Damage): ReturnType<typeof parseLink>[] {
  const file = new Struct(bytes, "jump list");
  if (file.u32(0) !== 2) throw new EvidenceError("it has no custom jump list header");
  const categories = file.u32(4);
  // Each category ends in a footer. More bytes can follow the last.
  const ended = bufferOf(bytes).toString("latin1").split(FOOTER, categories + 1).length - 1;
  const isCut = ended < categories && !hasMagic(bytes, FOOTER, bytes.length - 4);
  if (isCut) damage.add("it is cut short");
  const find = (from: number): number => bufferOf(bytes).indexOf(LINK_MAGIC, from, "latin1");
  const links: ReturnType<typeof parseLink>[] = [];
  for (let at = find(0); at >= 0;) {
    const rest = file.struct(at, file.length - at, "shell link");
    const link = salvage(damage, "a link is cut short", () => parseLink(rest, damage));
    if (link) links.push(link);
    // Four zeros end a link. What follows is the next link's class or a footer.
    if (link && hasMagic(bytes, "\0".repeat(8), at + link.range.length)) {
      damage.add("zeros overwrite a link", `byte ${at}`);
    }
    at = find(at + (link?.range.length ?? 1));
  }
  if (!isCut && attempt(() => countListed(file, categories)) !== links.length) {
    damage.add("its links are not as many as it lists, so some are overwritten");
  }
  return links;
}

/** How many links the categories say that they hold. Each ends in a footer. */
function countListed(file: Struct, categories: number): number {
  let count = 0;
  for (let at = 12; categories > 0; categories--) {
    const type = file.u32(at);
    if (type === NAMED) count += file.u32(at + 6 + 2 * file.u16(at + 4));
    else if (type === TASKS) count += file.u32(at + 4);
    const footer = bufferOf(file.bytes).indexOf(FOOTER, at, "latin1");
    if (footer < 0 || type > TASKS) throw new EvidenceError("a category is damaged");
    at = footer + FOOTER.length;
  }
  return count;
}
