// https://github.com/libyal/libfwsi/tree/main/documentation
import { bufferOf, type Struct } from "../bytes.ts";
import { utf16z } from "../text.ts";

const ANSI = new TextDecoder("windows-1252");
const LONG_NAME_EXTENSION = Uint8Array.of(0x04, 0x00, 0xef, 0xbe);

/** A string up to its NUL. A link does not name its code page, so this reads it as Western. */
export function ansiz(part: Struct, at: number): string {
  const bytes = part.slice(at, part.length - at);
  const end = bytes.indexOf(0);
  return ANSI.decode(end < 0 ? bytes : bytes.subarray(0, end));
}

/** The path that shell items spell, when they are a drive and then files. */
export function idListPath(list: Struct): string | undefined {
  const parts: string[] = [];
  for (let at = 0; at < list.length && list.u16(at) !== 0; at += list.u16(at)) {
    const item = list.struct(at, list.u16(at), "shell item");
    const type = item.u8(2) & 0x70;
    if (type === 0x10 && at === 0) continue;
    if (type === 0x20 && /^[a-z]:\\$/i.test(ansiz(item, 3))) parts.push(ansiz(item, 3).slice(0, 2));
    else if (type === 0x30 && parts.length > 0) parts.push(fileName(item));
    else return undefined;
  }
  return parts.length === 1 ? `${parts[0]}\\` : parts.join("\\") || undefined;
}

function fileName(item: Struct): string {
  const primary = item.u8(2) & 0x04 ? utf16z(item.bytes.subarray(14)) : ansiz(item, 14);
  const extension = bufferOf(item.bytes).indexOf(LONG_NAME_EXTENSION, 14) - 4;
  const long = extension > 0
    ? utf16z(item.bytes.subarray(extension + item.u16(extension + 16)))
    : "";
  // Writers other than Windows can give an offset that lies inside the long name, or past it.
  return primary.endsWith(long) ? primary : long;
}
