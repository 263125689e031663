import { hasMagic } from "../../formats/bytes.ts";
import type { Coverage } from "../../guard/coverage.ts";
import { type EvidenceFile, gapRow } from "../source.ts";
import { exportFault } from "./broken_export.ts";
import { diskImages, split } from "./kinds.ts";
import { otherArchiveIn } from "./self_extracting.ts";

const UNPACK = "unpack it with `7z x`";
const CONVERT = "convert it with `qemu-img convert -O raw`";
const AS_JSON = "write it with `psort -o json_line`";
const EXPORT = "export its files with FTK Imager";
const IMAGE_NAME = /\.(dd|raw|img|ima|iso|dmg|vmdk|disk|\d{3}|ab)$/i;
const SMALLEST_IMAGE = 1024 * 1024;

const FORMATS: [kind: string, name: string, advice: string, ...magic: string[]][] = [
  ["7z", "a 7z archive", UNPACK, "7z\xbc\xaf\x27\x1c"],
  ["rar", "a RAR archive", "unpack it with `unrar x`", "Rar!\x1a\x07"],
  ["xz", "an xz file", UNPACK, "\xfd7zXZ\0"],
  ["bzip2", "a bzip2 file", UNPACK, "BZh91AY&SY"],
  ["zstd", "a Zstandard file", "unpack it with `zstd -d`", "\x28\xb5\x2f\xfd"],
  ["lz4", "an LZ4 file", "unpack it with `lz4 -d`", "\x04\x22\x4d\x18"],
  ["wim", "a WIM image", UNPACK, "MSWIM\0\0\0"],
  ["zip", "a spanned zip", UNPACK, "PK\x07\x08PK\x03\x04"],
  ["ex01", "an Ex01 image", "convert it to E01 or raw with `ewfexport`", "EVF2\r\n\x81"],
  ["l01", "an L01 or Lx01 logical image", EXPORT, "LVF\t\r\n\xff", "LEF2\r\n\x81"],
  ["ad1", "an AD1 logical image", EXPORT, "ADSEGMENTEDFILE"],
  ["adcrypt", "an image with AD encryption", "decrypt it with FTK Imager", "ADCRYPT"],
  ["aff", "an AFF image", "convert it with `affconvert -r`", "AFF10\r\n"],
  [
    "evt",
    "an event log of Windows XP or 2003",
    "convert it with `wevtutil epl /lf`",
    "0\0\0\0LfLe",
  ],
  [
    "plaso",
    "a plaso timeline as CSV",
    AS_JSON,
    "date,time,timezone,MACB",
    "datetime,timestamp_desc",
  ],
  ["mactime", "a mactime timeline", "give the bodyfile", "Date,Size,Type,Mode,UID"],
  ["vmdk", "a sparse VMDK", CONVERT, "KDMV", "COWD"],
  ["qcow", "a QCOW image", CONVERT, "QFI\xfb"],
  ["vdi", "a VirtualBox image", CONVERT, "<<< Oracle VM VirtualBox Disk Image"],
];

/** The row for a file that no kind reads, where there is reason to think it holds evidence. */
export async function unreadable(
  file: EvidenceFile,
  head: Uint8Array,
): Promise<Coverage | undefined> {
  const row = (kind: string, note: string): Coverage => gapRow(file.id, kind, "unsupported", note);
  const carried = otherArchiveIn(file);
  for (const [kind, name, advice, ...magic] of FORMATS) {
    if (kind === carried || magic.some((start) => hasMagic(head, start))) {
      return row(kind, `${name} is not read: ${advice}`);
    }
  }
  if (/\.aff4$/i.test(file.name)) {
    return row("aff4", "an AFF4 image is not read: export it as raw with `aff4imager`");
  }
  const fault = await exportFault(file, head);
  if (fault) return gapRow(file.id, "export", "failed", `it is ${fault}: export it again`);
  if (!isNamedAsImage(file)) return undefined;
  if (/\.(\d{3}|ab)$/.test(file.name)) {
    const note = "the first segment of this split image is missing: put all segments in one folder";
    return gapRow(file.id, "split", "failed", note);
  }
  const note = "it holds no partition table or file system that is read, and may be " +
    "encrypted or wiped: unlock, mount or carve it";
  return row("filesystem", note);
}

/** Whether its name or its container says that it is a disk, whatever it starts with. */
export function isNamedAsImage({ name, size, parent }: EvidenceFile): boolean {
  if (parent && diskImages.includes(parent.kind)) return true;
  return size >= SMALLEST_IMAGE && size % 512 === 0 &&
    (IMAGE_NAME.test(name) || parent?.kind === split);
}
