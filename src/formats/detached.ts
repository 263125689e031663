import { Buffer } from "node:buffer";

/** A copy of a text to keep. A mere slice keeps alive the whole buffer that it was cut from. */
export function detached(text: string): string {
  return Buffer.from(text).toString();
}
