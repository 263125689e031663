import { type FileTable, isLiveFile, linkPath } from "../../formats/ntfs/file_table.ts";
import type { Coverage } from "../../guard/coverage.ts";
import { gapRow, type Member } from "../source.ts";

const ENDINGS = ".vhd .vhdx .avhd .avhdx .vmdk .vdi .qcow2 .e01 .ex01 .l01 .ad1 .aff4".split(" ");
/** Windows and its programs keep their own there: WSL, containers, Sandbox, emulators. */
const ORDINARY = /^\\(Windows(\.old)?|Program(Data| Files[^\\]*)|Users\\[^\\]+\\AppData)\\/i;
/** A smaller `.vhd` is VHDL source, and a smaller `.vmdk` a descriptor. */
const SMALLEST = 1024 * 1024;
const MAX_NAMED = 10;

/**
 * Names the disk images in a volume that are not among its members, and so are not read. One that a
 * person put there is a gap. One that an ordinary machine holds is only noted, in the volume's row.
 */
export function innerDisks(
  volume: string,
  table: FileTable,
  members: Member[],
): { note?: string; rows: Coverage[] } {
  const opened = new Set(members.map(({ name }) => `/${name}`.replaceAll("/", "\\")));
  const paths = table.links.named([], ENDINGS).flatMap((link) => {
    const [row, path] = [table.links.row[link], linkPath(table, link)];
    const isImage = table.size[row] >= (/\.(vhd|vmdk)$/i.test(path) ? SMALLEST : 1024);
    return isLiveFile(table, row) && isImage && !opened.has(path) ? [path] : [];
  }).sort();
  const { ordinary, placed } = Object.groupBy(
    paths,
    (path) => ORDINARY.test(path) ? "ordinary" : "placed",
  );
  return {
    note: ordinary && advice(ordinary),
    rows: placed ? [gapRow(volume, "disk-images", "unsupported", advice(placed))] : [],
  };
}

function advice(paths: string[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
  const named = paths.slice(0, MAX_NAMED).join(", ");
  return `a disk image is not read from inside a volume: copy out ${named}${more}`;
}
