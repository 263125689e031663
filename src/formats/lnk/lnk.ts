// [MS-SHLLINK]: https://learn.microsoft.com/openspecs/windows_protocols/ms-shllink
import { EvidenceError } from "../../evidence/byte_source.ts";
import { salvage } from "../salvage.ts";
import { hasMagic, type Struct } from "../bytes.ts";
import type { Damage } from "../damage.ts";
import { utf16, utf16z } from "../text.ts";
import { formatOptionalTime } from "../time.ts";
import { hex32 } from "../windows_values.ts";
import { ansiz, idListPath } from "./id_list.ts";
import { LINK_MAGIC } from "./magic.ts";

const HEADER_SIZE = 76;
const HAS_ID_LIST = 0x01;
const HAS_LINK_INFO = 0x02;
const IS_UNICODE = 0x80;
/** The strings in the order that they are stored. Their flags start at bit 2. */
const STRINGS = ["description", "relativePath", "workingDirectory", "arguments", "icon"] as const;
const MAX_PATH = 260;
const ENVIRONMENT_BLOCK = 0xa0000001;
const TRACKER_BLOCK = 0xa0000003;

/** What a shortcut says of its target. */
export interface Link extends Partial<Record<typeof STRINGS[number], string>> {
  times: { created: string | null; modified: string | null; accessed: string | null };
  /** The low 32 bits. */
  size: number;
  directory: boolean;
  localPath?: string;
  networkPath?: string;
  environmentPath?: string;
  idListPath?: string;
  /** As `GetDriveType` numbers it. */
  driveType?: number;
  volumeSerial?: string;
  volumeLabel?: string;
  /** The NetBIOS name of the machine that held the target. */
  machine?: string;
}

/** Parses the link that `file` starts with, and gives its bytes. What precedes damage is kept. */
export function parseLink(file: Struct, damage: Damage): Link & { range: Struct } {
  if (!hasMagic(file.bytes, LINK_MAGIC)) throw new EvidenceError("it has no shell link header");
  const flags = file.u32(20);
  const time = (at: number): string | null => formatOptionalTime(file.u64(at));
  const link: Link = {
    times: { created: time(28), modified: time(44), accessed: time(36) },
    size: file.u32(52),
    directory: (file.u32(24) & 0x10) !== 0,
  };
  let at = file.slice(0, HEADER_SIZE).length;
  const next = (length: number): Struct => {
    const part = file.struct(at, length, "shell link");
    at += length;
    return part;
  };
  const readPart = (what: string, part: Struct, read: (part: Struct) => Partial<Link>): void => {
    const cause = `a link's ${what} is damaged`;
    Object.assign(link, salvage(damage, cause, () => read(part), `offset ${part.base}`));
  };

  salvage(damage, "a link is cut short", () => {
    if (flags & HAS_ID_LIST) {
      readPart("ID list", next(next(2).u16(0)), (list) => ({ idListPath: idListPath(list) }));
    }
    if (flags & HAS_LINK_INFO) readPart("location", next(file.u32(at)), linkInfo);
    for (const [index, name] of STRINGS.entries()) {
      if (!(flags & 4 << index)) continue;
      // Windows reads no more of these three, and a link can overstate them to hide its arguments.
      const count = Math.min(next(2).u16(0), index < 3 ? MAX_PATH : Infinity);
      link[name] = flags & IS_UNICODE ? utf16(next(2 * count).bytes) : ansiz(next(count), 0);
    }
    while (at + 4 <= file.length && file.u32(at) >= 8) {
      readPart("extra data", next(file.u32(at)), extraData);
    }
  }, `offset ${file.base}`);
  return { ...link, range: file.struct(0, at, "shell link") };
}

function linkInfo(info: Struct): Partial<Link> {
  const wide = info.u32(4) >= 36;
  const suffix = stringAt(info, 24, wide && 32);
  const found: Partial<Link> = {};
  if (info.u32(8) & 1) {
    const volume = info.struct(info.u32(12), info.u32(info.u32(12)), "VolumeID");
    found.driveType = volume.u32(4);
    found.volumeSerial = hex32(volume.u32(8));
    found.volumeLabel = stringAt(volume, 12, volume.u32(12) === 20 && 16);
    found.localPath = joinPath(stringAt(info, 16, wide && 28), suffix);
  }
  if (info.u32(8) & 2) {
    const share = info.struct(
      info.u32(20),
      info.length - info.u32(20),
      "CommonNetworkRelativeLink",
    );
    found.networkPath = joinPath(stringAt(share, 8, share.u32(8) > 20 && 20), suffix);
  }
  return found;
}

function extraData(block: Struct): Partial<Link> {
  if (block.u32(4) === TRACKER_BLOCK) return { machine: ansiz(block.struct(16, 16, "name"), 0) };
  if (block.u32(4) !== ENVIRONMENT_BLOCK) return {};
  return { environmentPath: utf16z(block.slice(268, 520)) || ansiz(block, 8) };
}

/** The string whose offset is in the field `unicode` if it has one, else in the field `ansi`. */
function stringAt(part: Struct, ansi: number, unicode: number | false): string {
  const offset = unicode ? part.u32(unicode) : 0;
  if (offset > 0) return utf16z(part.slice(offset, part.length - offset));
  return part.u32(ansi) === 0 ? "" : ansiz(part, part.u32(ansi));
}

export function joinPath(base: string, suffix: string): string {
  return suffix === "" || base.endsWith("\\") ? base + suffix : `${base}\\${suffix}`;
}
