// https://learn.microsoft.com/windows/win32/debug/pe-format
import { type ByteSource, read } from "../../evidence/byte_source.ts";
import { attempt } from "../attempt.ts";
import { hasMagic, Struct } from "../bytes.ts";

const MAX_HEADERS = 8192;
const MAX_SECTIONS = 96;
const SECTION_HEADER = 40;
const IMAGE_FILE_DLL = 0x2000;
/** Where the data directories start in the optional header, by its magic: PE32 and PE32+. */
const DIRECTORIES: Record<number, number> = { 0x10b: 96, 0x20b: 112 };
const CERTIFICATE_TABLE = 4;

export interface ProgramHeader {
  /** To the end of its last section or of its signature. Data appended after those is not known. */
  size: number;
  library: boolean;
}

/** What the headers say of a Windows program that starts at `offset`, if one does. */
export function programAt(source: ByteSource, offset: number): ProgramHeader | undefined {
  return attempt(() => {
    const dos = new Struct(read(source, offset, MAX_HEADERS), "program header");
    const start = dos.u32(0x3c);
    if (!hasMagic(dos.bytes, "MZ") || !hasMagic(dos.bytes, "PE\0\0", start)) return;
    const coff = dos.struct(start + 4, 20, "COFF header");
    const optional = dos.struct(start + 24, coff.u16(16), "optional header");
    const [sections, directories] = [coff.u16(2), DIRECTORIES[optional.u16(0)]];
    if (!directories || sections === 0 || sections > MAX_SECTIONS) return;

    const table = start + 24 + optional.length;
    const ends = [table + sections * SECTION_HEADER, optional.u32(60)];
    for (let at = table; at < ends[0]; at += SECTION_HEADER) {
      if (dos.u32(at + 16) > 0) ends.push(dos.u32(at + 20) + dos.u32(at + 16));
    }
    if (optional.u32(directories - 4) > CERTIFICATE_TABLE) {
      const entry = directories + CERTIFICATE_TABLE * 8;
      ends.push(optional.u32(entry) + optional.u32(entry + 4));
    }
    return { size: Math.max(...ends), library: (coff.u16(18) & IMAGE_FILE_DLL) !== 0 };
  });
}
