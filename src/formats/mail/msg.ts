// [MS-OXMSG]: https://learn.microsoft.com/openspecs/exchange_server_protocols/ms-oxmsg
import { EvidenceError } from "../../evidence/byte_source.ts";
import { Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { utf16z } from "../text.ts";
import { formatOptionalTime } from "../time.ts";
import type { Attachment } from "./attachment.ts";
import { parseCompound, type Storage } from "../compound.ts";
import type { Heading } from "./heading.ts";
import {
  aliasesIn,
  BY_VALUE,
  EMBEDDED,
  filesIn,
  headingOfItem,
  MAX_DEPTH,
  type Properties,
  withAliases,
} from "./outlook.ts";

const FIXED = "__properties_version1.0";
/** What comes before the entries of that stream. */
const HEADER = { message: 32, part: 8 };
const ENTRY = 16;
const ATTACH_DATA = 0x3701;
const ATTACH_METHOD = 0x3705;
const MESSAGE_CODEPAGE = 0x3ffd;
const INTERNET_CODEPAGE = 0x3fde;
const ASIAN = new Map([[932, "shift_jis"], [936, "gbk"], [949, "euc-kr"], [950, "big5"]]);

/** An item that Outlook saved. `folder` is the path of its file. */
export function parseMsg(
  bytes: Uint8Array,
  folder: string,
  damage: Damage,
): { heading: Heading; attachments: Attachment[] } {
  const root = parseCompound(bytes, damage);
  if (!root.streams.has(FIXED)) throw new EvidenceError("it has no properties of a message");
  const pages = [MESSAGE_CODEPAGE, INTERNET_CODEPAGE]
    .map((id) => fixedValue(root, HEADER.message, id)?.u32(0) ?? 0);
  const ansi = new TextDecoder(pages.map(encodingOf).find(Boolean) ?? "windows-1252");

  const propertiesOf = (storage: Storage, header: number): Properties => ({
    text(id): string {
      const wide = storage.streams.get(nameOf(id, "001F"));
      if (wide) return utf16z(wide);
      return ansi.decode(storage.streams.get(nameOf(id, "001E"))).split("\0", 1)[0];
    },
    time: (id) => formatOptionalTime(fixedValue(storage, header, id)?.u64(0) ?? 0n),
  });

  function attachmentsOf(message: Storage, depth: number): Attachment[] {
    return partsOf(message, "__attach").flatMap((part) => {
      const content = part.streams.get(nameOf(ATTACH_DATA, "0102"));
      const properties = propertiesOf(part, HEADER.part);
      if (content) return filesIn(properties, content, (cause) => damage.add(cause));
      const method = fixedValue(part, HEADER.part, ATTACH_METHOD)?.u32(0);
      const inner = part.storages.get(nameOf(ATTACH_DATA, "000D"));
      if (method === EMBEDDED && inner) {
        if (depth < MAX_DEPTH) return attachmentsOf(inner, depth + 1);
        damage.add("messages are nested too deep");
      } else if (method === EMBEDDED || method === BY_VALUE) {
        damage.add("an attachment's content is missing");
      }
      return [];
    });
  }

  const recipients = partsOf(root, "__recip").map((part) => propertiesOf(part, HEADER.part));
  const item = propertiesOf(root, HEADER.message);
  const aliases = new Map(aliasesIn(item, recipients));
  return {
    heading: withAliases(headingOfItem(item, recipients, folder), aliases),
    attachments: attachmentsOf(root, 0),
  };
}

function partsOf({ storages }: Storage, prefix: string): Storage[] {
  return [...storages.keys()].filter((name) => name.startsWith(prefix)).sort()
    .map((name) => storages.get(name)!);
}

function nameOf(id: number, type: string): string {
  return `__substg1.0_${id.toString(16).toUpperCase().padStart(4, "0")}${type}`;
}

/** The eight bytes of a property that is too small to have a stream. */
function fixedValue({ streams }: Storage, header: number, id: number): Struct | undefined {
  const entries = new Struct(streams.get(FIXED) ?? new Uint8Array(), "properties");
  for (let at = header; at + ENTRY <= entries.length; at += ENTRY) {
    if (entries.u16(at + 2) === id) return entries.struct(at + 8, 8, "property");
  }
}

/** Text that is not Unicode is in one of Windows' ANSI code pages. */
function encodingOf(page: number): string | undefined {
  return page === 874 || (page >= 1250 && page <= 1258) ? `windows-${page}` : ASIAN.get(page);
}
