import { hasMagic } from "../../formats/bytes.ts";
import type { Coverage } from "../../guard/coverage.ts";
import { type EvidenceFile, gapRow } from "../source.ts";
import { diskImages } from "./kinds.ts";

const UNPACK = "unpack it with `7z x`";
const CONVERT = "convert it with `qemu-img convert -O raw`";
const EXPORT = "export its files with FTK Imager";

const FORMATS: [kind: string, name: string, advice: string, ...magic: string[]][] = [
  ["7z", "a 7z archive", UNPACK, "7z\xbc\xaf\x27\x1c"],
  ["rar", "a RAR archive", "unpack it with `unrar x`", "Rar!\x1a\x07"],
  ["xz", "an xz file", UNPACK, "\xfd7zXZ\0"],
  ["bzip2", "a bzip2 file", UNPACK, "BZh91AY&SY"],
  ["zstd", "a Zstandard file", "unpack it with `zstd -d`", "\x28\xb5\x2f\xfd"],
  ["zip", "a spanned zip", UNPACK, "PK\x07\x08PK\x03\x04"],
  ["ex01", "an Ex01 image", "convert it to E01 or raw with `ewfexport`", "EVF2\r\n\x81"],
  ["l01", "an L01 or Lx01 logical image", EXPORT, "LVF\t\r\n\xff", "LEF2\r\n\x81"],
  ["ad1", "an AD1 logical image", EXPORT, "ADSEGMENTEDFILE"],
  ["adcrypt", "an image with AD encryption", "decrypt it with FTK Imager", "ADCRYPT"],
  ["aff", "an AFF image", "convert it with `affconvert -r`", "AFF10\r\n"],
  ["vmdk", "a sparse VMDK", CONVERT, "KDMV", "COWD"],
  ["qcow", "a QCOW image", CONVERT, "QFI\xfb"],
  ["vdi", "a VirtualBox image", CONVERT, "<<< Oracle VM VirtualBox Disk Image"],
];

/** The row for a file that no kind reads, where there is reason to think it holds evidence. */
export function unreadable(file: EvidenceFile, head: Uint8Array): Coverage | undefined {
  const row = (kind: string, note: string): Coverage => gapRow(file.id, kind, "unsupported", note);
  for (const [kind, name, advice, ...magic] of FORMATS) {
    if (magic.some((start) => hasMagic(head, start))) {
      return row(kind, `${name} is not read: ${advice}`);
    }
  }
  if (/\.aff4$/i.test(file.name)) {
    return row("aff4", "an AFF4 image is not read: export it as raw with `aff4imager`");
  }
  if (file.name.endsWith(".002") && file.size % 512 === 0) {
    const note = "the first segment of this split image is missing: put all segments in one folder";
    return gapRow(file.id, "split", "failed", note);
  }
  if (file.parent && diskImages.includes(file.parent.kind)) {
    const note = "it holds no partition table or file system that is known, and may be " +
      "encrypted or wiped: unlock or carve it";
    return row("filesystem", note);
  }
}
