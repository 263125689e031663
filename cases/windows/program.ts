import { Layout } from "../ntfs/layout.ts";

const HEADERS = 512;
const SECTION = 4096;

/** A 64-bit Windows program with no code: its one section holds `text`. */
export function writeProgram(text: string): Uint8Array {
  return new Layout(HEADERS + SECTION).ascii(0, "MZ").u32(0x3c, 0x80).ascii(0x80, "PE\0\0")
    .u16(0x84, 0x8664).u16(0x86, 1).u16(0x94, 0xf0).u16(0x96, 0x22).u16(0x98, 0x20b)
    .u32(0xb8, 0x1000).u32(0xbc, HEADERS).u32(0xd0, 0x2000).u32(0xd4, HEADERS).u32(0x104, 16)
    .ascii(0x188, ".rdata").u32(0x190, SECTION).u32(0x194, 0x1000).u32(0x198, SECTION)
    .u32(0x19c, HEADERS).ascii(HEADERS, text).bytes;
}
