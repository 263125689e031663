import {
  type Columns,
  type FileTable,
  findPath,
  Flag,
  holdsSequence,
  linkPath,
  ORPHANS,
  ROOT_ENTRY,
  rootedPath,
} from "./file_table.ts";

/** Windows' own limit. It also keeps the cost of a hostile chain of folders in bounds. */
const MAX_PATH = 32767;

type Indexed = Columns & Pick<FileTable, "rowOf">;

/** The row of the folder that holds a link, unless that folder is gone. */
function folderRow(table: Indexed, link: number): number | undefined {
  const row = table.rowOf(table.links.parent[link]);
  const holds = row !== undefined && table.flags[row] & Flag.DIRECTORY && table.link[row] >= 0 &&
    holdsSequence(table, row, table.links.parentSequence[link]);
  return holds ? row : undefined;
}

/**
 * Gives the path of the folder that holds a link, by following parents. A chain that breaks, loops
 * or reaches a reused entry ends in the orphans' folder.
 */
export function folderPaths(columns: Indexed): (link: number) => string {
  const { links } = columns;
  const paths = new Map<number, string>();
  return (link) => {
    const chain = new Map<number, number>();
    let path: string | undefined;
    while (path === undefined) {
      const row = folderRow(columns, link);
      if (links.parent[link] === ROOT_ENTRY) path = "";
      else if (row === undefined) path = ORPHANS;
      else if (paths.has(row)) path = paths.get(row);
      else if (chain.has(row)) {
        // Every folder of a loop is an orphan, so that no path depends on which was asked first.
        for (const [member, own] of [...chain].slice([...chain.keys()].indexOf(row))) {
          paths.set(member, `${ORPHANS}\\${links.name(own)}`);
          chain.delete(member);
        }
        path = paths.get(row);
      } else chain.set(row, link = columns.link[row]);
    }
    for (const [row, own] of [...chain].reverse()) {
      path = `${path.length > MAX_PATH ? ORPHANS : path}\\${links.name(own)}`;
      paths.set(row, path);
    }
    return path;
  };
}

/** The links in the folder at `path` or, when `recursive`, anywhere below it. */
export function linksIn(table: FileTable, path: string, recursive: boolean): Uint32Array {
  const { links } = table;
  const wanted = rootedPath(path).replace(/\\$/, "").toLowerCase();
  if (recursive && wanted === "") return links.all();
  // An export has its paths ready, and the orphans' folder has no record.
  const own = table.recordSize === null ? undefined : findPath(table, path);
  if (own === undefined) {
    return links.where((link) => {
      const folder = table.folder(link).toLowerCase();
      return folder === wanted || (recursive && folder.startsWith(`${wanted}\\`));
    });
  }
  const top = links.row[own];
  if (recursive) return links.where(below(table, [top]));
  return links.inFolder(table.entry[top]).filter((link) => folderRow(table, link) === top);
}

/** The links whose paths hold `text`, which is in lower case. */
export function linksHolding(table: FileTable, text: string): Uint32Array {
  const { links } = table;
  const inPath = (link: number): boolean => linkPath(table, link).toLowerCase().includes(text);
  // The text ends in the name of the file or of a folder above it, unless no record has that name.
  const last = text.slice(text.lastIndexOf("\\") + 1);
  if (table.recordSize === null || ORPHANS.toLowerCase().includes(last)) return links.where(inPath);
  const named = new Set(links.where((link) => links.holds(link, last) && inPath(link)));
  const folders = [...named].filter((link) => table.link[links.row[link]] === link)
    .map((link) => links.row[link])
    .filter((row) => table.flags[row] & Flag.DIRECTORY && table.entry[row] !== ROOT_ENTRY);
  if (folders.length === 0) return Uint32Array.from(named);
  const isBelow = below(table, folders);
  return links.where((link) => isBelow(link) || named.has(link));
}

/** Follows parents by number, as building the path of every folder would take ten times as long. */
function below(table: FileTable, tops: Iterable<number>): (link: number) => boolean {
  const [UNKNOWN, OUTSIDE, INSIDE] = [0, 1, 2];
  const places = new Uint8Array(table.rows);
  for (const top of tops) places[top] = INSIDE;
  const chain: number[] = [];
  return (link) => {
    let row = folderRow(table, link);
    for (; row !== undefined && places[row] === UNKNOWN; row = folderRow(table, table.link[row])) {
      places[row] = OUTSIDE;
      chain.push(row);
    }
    const inside = row !== undefined && places[row] === INSIDE;
    while (chain.length > 0) places[chain.pop()!] = inside ? INSIDE : OUTSIDE;
    return inside;
  };
}
