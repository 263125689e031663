import { hasMagic, hex } from "../bytes.ts";

/** pcap with microseconds, with nanoseconds and with Kuznetsov's longer headers, in both orders. */
const PCAP = ["a1b2c3d4", "d4c3b2a1", "a1b23c4d", "4d3cb2a1", "a1b2cd34", "34cdb2a1"];
const BYTE_ORDER_MARKS = ["1a2b3c4d", "4d3c2b1a"];

/** Whether a file starts as pcap or pcapng does. */
export function isCapture(head: Uint8Array): boolean {
  return PCAP.includes(hex(head.subarray(0, 4))) ||
    (hasMagic(head, "\n\r\r\n") && BYTE_ORDER_MARKS.includes(hex(head.subarray(8, 12))));
}
