import { type Columns, Flag, holdsSequence, ORPHANS, ROOT_ENTRY } from "./file_table.ts";

/** Windows' own limit. It also keeps the cost of a hostile chain of folders in bounds. */
const MAX_PATH = 32767;

/**
 * Gives the path of the folder that holds a link, by following parents. A chain that breaks, loops
 * or reaches a reused entry ends in the orphans' folder.
 */
export function folderPaths(
  columns: Columns,
  rowOf: (entry: number) => number | undefined,
): (link: number) => string {
  const { links } = columns;
  const paths = new Map<number, string>();
  const parentRow = (link: number): number | undefined => {
    const row = rowOf(links.parent[link]);
    const holds = row !== undefined && columns.flags[row] & Flag.DIRECTORY &&
      columns.link[row] >= 0 && holdsSequence(columns, row, links.parentSequence[link]);
    return holds ? row : undefined;
  };

  return (link) => {
    const chain = new Map<number, number>();
    let path: string | undefined;
    while (path === undefined) {
      const row = parentRow(link);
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
