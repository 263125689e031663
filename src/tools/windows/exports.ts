// The exports of Eric Zimmerman's tools, as the observations that the files themselves give.
import { EvidenceError } from "../../evidence/byte_source.ts";
import { joinPath, type Link } from "../../formats/lnk/lnk.ts";
import type { Cells, Layout } from "../../formats/table/layout.ts";
import type { Context } from "../context.ts";
import { execution } from "../host_observations.ts";
import type { Citation, Observation } from "../observation.ts";
import type { Reading, Source } from "../source.ts";
import { readExport } from "../read_export.ts";
import { amcacheFile } from "./amcache.ts";
import { type Artifacts, spanOf } from "./artifacts.ts";
import * as layouts from "./layouts.ts";
import { prefetchArtifacts, type PrefetchRecord } from "./prefetch.ts";
import { observeShortcut } from "./shortcuts.ts";
import { shimcacheFile } from "./traces.ts";

type Read = (source: Source, context: Context) => Promise<Reading<Artifacts>>;

/** How the description of each drive type starts, by its number. */
const DRIVE_TYPES = ["Unknown", "No root", "Removable", "Fixed", "Remote", "Optical"];

/** Reads each row of an export as some items, and then all the items as what the export says. */
export function exportReader<L extends Layout, T>(
  layout: L,
  itemsOf: (cells: Cells<L>, citations: Citation[]) => T[],
  finish: (items: T[]) => Artifacts,
): Read {
  return async (source, context) => {
    const items: T[] = [];
    const reading = await readExport(source, layout, context, (cells, citations) => {
      // No path starts with a space, so one there came with the separator.
      const trimmed = Object.entries(cells).map((
        [key, cell],
      ) => [key, typeof cell === "string" ? cell.trimStart() : cell]);
      items.push(...itemsOf(Object.fromEntries(trimmed), citations));
    });
    const value = finish(items);
    const { precision } = reading.value;
    // Whoever compares these times with another source's must know that they were cut.
    if (precision > 1e-7) {
      for (const row of value.observations) {
        Object.assign(row, { precision });
      }
    }
    return { ...reading, value, span: spanOf(value.observations) };
  };
}

function rowReader<L extends Layout>(
  layout: L,
  observe: (cells: Cells<L>, citations: Citation[]) => Observation[],
): Read {
  return exportReader(layout, observe, (observations) => ({ observations }));
}

export const readPecmd: Read = exportReader(layouts.PECMD, (row, citations): PrefetchRecord[] => {
  if (row.failed) throw new EvidenceError("PECmd could not parse a prefetch file");
  if (!row.hash) throw new EvidenceError("a row has no Hash");
  const runs = [row.run0, row.run1, row.run2, row.run3, row.run4, row.run5, row.run6, row.run7];
  return [{
    executable: row.executable,
    hash: row.hash.padStart(8, "0"),
    runCount: row.runCount ?? 0,
    runTimes: runs.flatMap((time) => set(time) ?? []),
    files: row.files.split(/, ?(?=\\)/).filter(Boolean),
    serials: [row.serial0, row.serial1].filter(Boolean).map((serial) => serial.padStart(8, "0")),
    citations,
  }];
}, prefetchArtifacts);

export const readPecmdTimeline: Read = rowReader(layouts.PECMD_TIMELINE, (row, citations) => [
  execution.make("prefetch", citations, {
    artifact: "prefetch",
    path: row.path,
    time: set(row.time),
  }),
]);

export const readAppCompatCache: Read = rowReader(
  layouts.APP_COMPAT_CACHE,
  ({ path, position, modified }, citations) => {
    if (position === null) throw new EvidenceError("a row has no CacheEntryPosition");
    return [shimcacheFile(citations, { path, position, modified: set(modified) })];
  },
);

export const readAmcacheFiles: Read = rowReader(
  layouts.AMCACHE_FILES,
  (row, citations) =>
    !row.path ? [] : [
      amcacheFile(citations, {
        path: row.path,
        time: row.time,
        times: row.created || row.modified
          ? { created: set(row.created), modified: set(row.modified) }
          : {},
        size: row.size ?? undefined,
        sha1: row.sha1,
        publisher: row.publisher || undefined,
        product: row.product || undefined,
        original_name: row.originalName || undefined,
        os_component: row.osComponent ?? undefined,
      }),
    ],
);

export const readAmcacheDrivers: Read = rowReader(
  layouts.AMCACHE_DRIVERS,
  (row, citations) =>
    !row.path.includes("/") ? [] : [
      amcacheFile(citations, {
        path: row.path.replaceAll("/", "\\"),
        time: row.time,
        times: {},
        sha1: row.sha1,
        publisher: row.publisher || undefined,
        product: row.product || undefined,
        os_component: row.inBox ?? undefined,
      }),
    ],
);

export const readLecmd: Read = rowReader(
  layouts.LECMD,
  (row, citations) =>
    observeShortcut({ artifact: "lnk", file: row.file, link: linkOf(row), citations }),
);

export const readJlecmd: Read = rowReader(layouts.JLECMD, (row, citations) => {
  // JLECmd adds its own reading of a shell folder after an arrow.
  const [path] = row.path.split(" ==> ");
  const destination = path ? { path, time: set(row.opened), pinned: !!row.pinned } : undefined;
  return observeShortcut({
    artifact: "jumplist",
    file: row.file,
    link: linkOf(row),
    destination,
    citations,
  });
});

function linkOf(row: Cells<typeof layouts.LECMD>): Partial<Link> {
  const withSuffix = (base: string): string | undefined =>
    base ? joinPath(base, row.suffix) : undefined;
  // JLECmd leaves out the share, but a path with no local start can only be on one.
  const remote = row.suffix !== "" && row.localPath === "";
  return {
    times: { created: set(row.created), modified: set(row.modified), accessed: set(row.accessed) },
    size: row.size ?? undefined,
    directory: row.attributes.includes("Directory"),
    localPath: withSuffix(row.localPath),
    networkPath: withSuffix(row.share),
    idListPath: /(?:^|\\)([a-z]:\\.*)/i.exec(row.idListPath)?.[1],
    relativePath: row.relativePath,
    driveType: remote
      ? DRIVE_TYPES.indexOf("Remote")
      : DRIVE_TYPES.findIndex((type) => row.driveType.startsWith(type)),
    volumeSerial: row.serial && row.serial.padStart(8, "0"),
    volumeLabel: row.label,
    arguments: row.arguments,
    machine: row.machine,
  };
}

/** These tools print a time that was never set as the first day of 1601. */
export function set(time: string | null): string | null {
  return time?.startsWith("1601-01-01T00:00:00.0000000") ? null : time;
}
