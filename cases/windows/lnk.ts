import { LINK_MAGIC } from "../../src/formats/lnk/magic.ts";
import { bytesOf, filetime, struct, u16, wide } from "./fields.ts";

const HAS_LINK_INFO = 0x02;
const HAS_ARGUMENTS = 0x20;
const IS_UNICODE = 0x80;
const INFO_HEADER = 36;

export interface LinkSpec {
  /** `E:\plan.docx`, or `\\server\share\plan.docx`. */
  path: string;
  /** The target's times. */
  created?: string;
  modified?: string;
  accessed?: string;
  size?: number;
  removable?: boolean;
  /** Eight hex digits. */
  serial?: string;
  label?: string;
  arguments?: string;
}

export function writeLink(spec: LinkSpec): Uint8Array {
  const header = struct(76, {
    0: LINK_MAGIC,
    20: bytesOf(HAS_LINK_INFO | IS_UNICODE | (spec.arguments ? HAS_ARGUMENTS : 0), 0x20),
    28: bytesOf(...[spec.created, spec.accessed, spec.modified].map(filetime)),
    52: bytesOf(spec.size ?? 0, 0, 1),
  });
  const strings = spec.arguments ? [u16(spec.arguments.length), wide(spec.arguments)] : [];
  return bytesOf(header, linkInfo(spec), ...strings, 0);
}

function linkInfo({ path, removable, serial = "1A2B3C4D", label = "" }: LinkSpec): Uint8Array {
  const [, share, suffix = ""] = /^(\\\\[^\\]+\\[^\\]+)\\?(.*)/.exec(path) ?? [];
  const place = share
    ? bytesOf(21 + share.length, 2, 20, 0, 0x20000, `${share}\0`)
    : bytesOf(17 + label.length, removable ? 2 : 3, parseInt(serial, 16), 16, `${label}\0`);
  const texts = [`${share ? "" : path}\0`, `${suffix}\0`];
  const parts = [
    place,
    ...texts.map((text) => bytesOf(text.replace(/\P{ASCII}/gu, "?"))),
    ...texts.map(wide),
  ];
  const [, base, common, wideBase, wideCommon, size] = Array.from(
    { length: parts.length + 1 },
    (_, i) => INFO_HEADER + bytesOf(...parts.slice(0, i)).length,
  );
  const offsets = share
    ? [2, 0, 0, INFO_HEADER, common, 0]
    : [1, INFO_HEADER, base, 0, common, wideBase];
  return bytesOf(size, INFO_HEADER, ...offsets, wideCommon, ...parts);
}
