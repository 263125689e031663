import { type FileTable, Flag, linkPath } from "../../formats/ntfs/file_table.ts";
import type { Coverage } from "../../guard/coverage.ts";
import { gapRow, type Member } from "../source.ts";

const ENDINGS = ".vhd .vhdx .avhd .avhdx .vmdk .vdi .qcow2 .e01 .ex01 .l01 .ad1 .aff4".split(" ");
/** Windows and its programs keep their own there: WSL, containers, Sandbox, emulators. */
const ORDINARY = /^\\(Windows(\.old)?|Program(Data| Files[^\\]*)|Users\\[^\\]+\\AppData)\\/i;
/** A smaller `.vhd` is VHDL source, and a smaller `.vmdk` a descriptor. */
const SMALLEST = 1024 * 1024;
const MAX_NAMED = 10;

/**
 * The rows that name the disk images in a volume that are not read. One that a person put
 * there is a gap. One that an ordinary machine holds is only noted, in the volume's own row.
 */
export function innerDiskRows(volume: Coverage, table: FileTable, members: Member[]): Coverage[] {
  const opened = new Set(members.map(({ name }) => `/${name}`.replaceAll("/", "\\")));
  const paths = table.links.named([], ENDINGS).flatMap((link) => {
    const [row, path] = [table.links.row[link], linkPath(table, link)];
    const isLiveFile = (table.flags[row] & (Flag.IN_USE | Flag.DIRECTORY)) === Flag.IN_USE;
    const isImage = table.size[row] >= (/\.(vhd|vmdk)$/i.test(path) ? SMALLEST : 1024);
    return isLiveFile && isImage && !opened.has(path) ? [path] : [];
  }).sort();
  const { ordinary, placed } = Object.groupBy(
    paths,
    (path) => ORDINARY.test(path) ? "ordinary" : "placed",
  );
  const rows: Coverage[] = [];
  if (ordinary) {
    rows.push({ ...volume, note: [volume.note ?? [], advice(ordinary)].flat().join("; ") });
  }
  if (placed) rows.push(gapRow(volume.source, "disk-images", "unsupported", advice(placed)));
  return rows;
}

function advice(paths: string[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
  const named = paths.slice(0, MAX_NAMED).join(", ");
  return `a disk image is not read from inside a volume: copy out ${named}${more}`;
}
