// The tables of WebCacheV01.dat, as esedbexport writes them.
import { Buffer } from "node:buffer";
import type { Damage } from "../damage.ts";
import { readTime } from "../table/dates.ts";
import type { Download, Entry, Visit } from "./records.ts";

type Cells = Record<string, string>;

const BROWSER = "webcache";
const DOWNLOAD_SIZE = 0x48;
const DOWNLOAD_STRINGS = 0x148;
/** In the property store of a visit: property 16, a string, and its length in characters. */
const TITLE = /^(?:..)*?10000000001f000000(.{4})0000/;

/** The tables that hold history and downloads, from the table `Containers`. */
export function historyTables(containers: string, damage: Damage): string[] {
  return rowsOf(containers, damage)
    .filter(({ Name, ContainerId }) =>
      /^(History|iedownload)$/.test(Name) && /^\d+$/.test(ContainerId)
    )
    .map(({ ContainerId }) => `Container_${ContainerId}`);
}

export function entriesOf(table: string, damage: Damage): Entry[] {
  return rowsOf(table, damage).flatMap((cells): Entry[] => {
    const row = Number(cells.EntryId);
    const time = readTime(cells.AccessedTime ?? "", () => "mdy")?.time ?? null;
    const { Url = "", ResponseHeaders = "" } = cells;
    const visited = /^Visited: [^@]*@(.+)/.exec(Url)?.[1];
    if (visited) return [{ row, visit: visitOf(visited, time, ResponseHeaders) }];
    const download = Url.startsWith("iedownload:") && downloadOf(time, ResponseHeaders);
    if (download) return [{ row, download }];
    damage.add("an entry is neither a visit nor a download", `entry ${row}`);
    return [];
  });
}

function visitOf(url: string, time: string | null, properties: string): Visit {
  const [before, length] = TITLE.exec(properties.slice(0, 16_384)) ?? [];
  const title = before &&
    Buffer.from(properties.slice(before.length), "hex")
      .toString("utf16le", 0, 2 * Buffer.from(length, "hex").readUInt16LE()).split("\0")[0];
  return { browser: BROWSER, time, url, title: title || null, transition: null };
}

/** Microsoft does not document this record. It ends in strings, the last two an address and a path. */
function downloadOf(time: string | null, record: string): Download | undefined {
  const bytes = Buffer.from(record, "hex");
  const strings = bytes.toString("utf16le", DOWNLOAD_STRINGS).split("\0");
  const url = strings.findLast((text) => /^[a-z]{2,}:/i.test(text));
  if (!url) return;
  const path = strings.slice(strings.lastIndexOf(url)).find((text) => /^([a-z]:|\\)\\/i.test(text));
  const size = Number(bytes.readBigUInt64LE(DOWNLOAD_SIZE));
  return { browser: BROWSER, time, url, path: path ?? null, size, complete: null, referrer: null };
}

function rowsOf(table: string, damage: Damage): Cells[] {
  const [names = [], ...rows] = table.split(/\r?\n/).filter(Boolean).map((row) => row.split("\t"));
  return rows.flatMap<Cells>((cells, index) => {
    if (cells.length === names.length) {
      return Object.fromEntries(names.map((name, i) => [name, cells[i].replaceAll("\\\\", "\\")]));
    }
    damage.add("an exported row is cut short", `row ${index + 1}`);
    return [];
  });
}
