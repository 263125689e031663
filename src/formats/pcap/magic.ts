import { getBuiltinModule } from "node:process";
import { hasMagic, hex } from "../bytes.ts";

/** pcap with microseconds, with nanoseconds and with Kuznetsov's longer headers, in both orders. */
const PCAP = ["a1b2c3d4", "d4c3b2a1", "a1b23c4d", "4d3cb2a1", "a1b2cd34", "34cdb2a1"];
const BYTE_ORDER_MARKS = ["1a2b3c4d", "4d3c2b1a"];

/** Whether a file starts as pcap or pcapng does, gzipped or not. */
export function isCapture(head: Uint8Array): boolean {
  const start = hasMagic(head, "\x1f\x8b") ? unzipped(head) : head;
  return PCAP.includes(hex(start.subarray(0, 4))) ||
    (hasMagic(start, "\n\r\r\n") && BYTE_ORDER_MARKS.includes(hex(start.subarray(8, 12))));
}

function unzipped(head: Uint8Array): Uint8Array {
  const zlib = getBuiltinModule("node:zlib");
  try {
    return zlib.gunzipSync(head, { finishFlush: zlib.constants.Z_SYNC_FLUSH });
  } catch {
    return head;
  }
}
