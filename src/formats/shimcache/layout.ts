import { hasMagic } from "../bytes.ts";

/** Named for the first Windows to use it. Server 2003 has Vista's. */
export type Layout = "xp" | "vista" | "7" | "8" | "10";

/** The layout of the AppCompatCache value that starts with these bytes, if it is one. */
export function layoutOf(bytes: Uint8Array): Layout | undefined {
  if (hasMagic(bytes, "\xef\xbe\xad\xde\x60\0\0\0")) return "xp";
  if (hasMagic(bytes, "\xfe\x0f\xdc\xba")) return "vista";
  if (hasMagic(bytes, "\xee\x0f\xdc\xba")) return "7";
  if (hasMagic(bytes, "\0\0\0", 1)) {
    if (bytes[0] < 128 && hasMagic(bytes, "10ts", bytes[0])) return "10";
    if (hasMagic(bytes, "00ts", 128) || hasMagic(bytes, "10ts", 128)) return "8";
  }
}
