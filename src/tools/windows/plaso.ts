// plaso's json_line output. It has a row for each time of a record, so rows are joined up again.
import { type ByteSource, UnsupportedError } from "../../evidence/byte_source.ts";
import { scan } from "../../evidence/scan.ts";
import type { Cells } from "../../formats/table/layout.ts";
import { undoubled } from "../../formats/text.ts";
import { formatTime, fromUnixMilliseconds } from "../../formats/time.ts";
import { hex32 } from "../../formats/windows_values.ts";
import type { Context } from "../context.ts";
import type { Citation, Observation } from "../observation.ts";
import type { Member, Reading, Source, SourceKind } from "../source.ts";
import { readExport } from "../read_export.ts";
import { type Artifacts, spanOf } from "./artifacts.ts";
import { EVENT_ROW, PLASO } from "./layouts.ts";
import { isWanted, observeRegistryRows } from "./plaso_registry.ts";
import { listOf, numberOf, type Row, timeMeaning } from "./plaso_row.ts";
import { prefetchArtifacts } from "./prefetch.ts";
import { observeShortcut, type ShortcutRecord } from "./shortcuts.ts";

const ARTIFACTS = {
  prefetch,
  registry: (rows: Row[]): Artifacts => ({ observations: observeRegistryRows(rows) }),
  lnk: (rows: Row[]): Artifacts => shortcuts("lnk", rows),
  jumplist: (rows: Row[]): Artifacts => shortcuts("jumplist", rows),
};
type Artifact = keyof typeof ARTIFACTS;

export async function readPlaso(
  source: Source,
  context: Context,
  families: Record<Artifact, Omit<SourceKind<Artifacts>, "recognise" | "read">>,
): Promise<Reading<null>> {
  const rows = new Map<Artifact, Row[]>();
  const others = new Map<string, number>();
  const table = await readExport(source, PLASO, context, (cells, citations) => {
    const artifact = artifactOf(cells);
    if (!artifact) return void others.set(cells.type, (others.get(cells.type) ?? 0) + 1);
    const kept = rows.getOrInsert(artifact, []);
    if (artifact !== "registry" || isWanted(cells)) kept.push(rowOf(cells, citations));
  });
  const hasEvents = others.delete(EVENT_ROW);
  const passed = [...others].sort(([, a], [, b]) => b - a).slice(0, 5)
    .map(([type, count]) => `${count} ${type}`).join(", ");
  if (rows.size === 0 && !hasEvents) {
    throw new UnsupportedError(
      `no rule reads this timeline's rows (${passed}): give their sources`,
    );
  }
  const sha256 = await scan(source.bytes, undefined, context);
  const { problems, note } = table;
  const whole = { size: source.bytes.size, open: (): ByteSource => source.bytes };
  const members = [...rows].map(([name, kept]): Member => {
    const value = ARTIFACTS[name](kept);
    const span = spanOf(value.observations);
    const reading = { value, records: kept.length, span, problems, note, sha256 };
    const kind = {
      ...families[name],
      recognise: () => false,
      read: () => Promise.resolve(reading),
    };
    return { ...whole, name, kind, reading };
  });
  if (hasEvents) {
    members.push({ ...whole, name: "evtx", kind: (await import("./plaso_events.ts")).plasoEvents });
  }
  const unread = passed && `; no rule reads its other rows, the commonest being ${passed}`;
  return { ...table, value: null, sha256, members, note: note + unread };
}

function artifactOf({ type, parser }: Cells<typeof PLASO>): Artifact | undefined {
  if (type === "windows:prefetch:execution") return "prefetch";
  if (type.startsWith("windows:registry:")) return "registry";
  if (type === "olecf:dest_list:entry") return "jumplist";
  if (type === "windows:lnk:link") return parser.includes("destinations") ? "jumplist" : "lnk";
}

function rowOf(cells: Cells<typeof PLASO>, citations: Citation[]): Row {
  // `timestamp` is rounded to microseconds, and `date_time` keeps a FILETIME whole.
  const { __class_name__: unit, timestamp } = Object(cells.exact);
  const microseconds = cells.microseconds ?? 0n;
  const ticks = unit === "Filetime" && /^\d{1,19}$/.test(String(timestamp))
    ? BigInt(timestamp)
    : microseconds && fromUnixMilliseconds(0) + microseconds * 10n;
  return { ...cells, time: ticks > 0n && ticks < 2n ** 64n ? formatTime(ticks) : null, citations };
}

function prefetch(rows: Row[]): Artifacts {
  return prefetchArtifacts(Array.from(Map.groupBy(rows, (row) => row.file).values(), (runs) => ({
    executable: runs[0].executable,
    hash: hex32(numberOf(runs[0].hash) ?? 0),
    runCount: numberOf(runs[0].runCount) ?? 0,
    runTimes: runs.flatMap(({ time }) => time ?? []).sort().reverse(),
    // Each name ends in its file reference: `[51305-14]`.
    files: listOf(runs[0].files).map((file) => String(file).replace(/ \[[^\\]*\]$/, "")),
    serials: listOf(runs[0].serials).map((serial) => hex32(Number(serial))),
    citations: runs.flatMap(({ citations }) => citations),
  })));
}

/** Newer versions of plaso double every backslash in a shortcut's paths. */
function shortcuts(artifact: "lnk" | "jumplist", rows: Row[]): Artifacts {
  const targets = Map.groupBy(rows, (row) => {
    const target = row.path || undoubled(row.localPath || row.networkPath);
    return `${row.file}\0${target.toLowerCase()}\0${row.arguments}`;
  });
  const observations = [...targets.values()].flatMap((group): Observation[] => {
    const links = group.filter(({ type }) => type === "windows:lnk:link");
    const entry = group.find(({ type }) => type !== "windows:lnk:link");
    return observeShortcut({
      artifact,
      file: group[0].file,
      link: links[0] && linkOf(links),
      destination: entry && { ...entry, pinned: (numberOf(entry.pinStatus) ?? -1) >= 0 },
      citations: group.flatMap(({ citations }) => citations),
    });
  });
  return { observations };
}

function linkOf(rows: Row[]): ShortcutRecord["link"] {
  const [row] = rows;
  const serial = numberOf(row.serial);
  return {
    times: {
      created: timeMeaning(rows, /creation/i),
      modified: timeMeaning(rows, /modification/i),
      accessed: timeMeaning(rows, /access/i),
    },
    size: numberOf(row.size),
    directory: ((numberOf(row.attributes) ?? 0) & 0x10) !== 0,
    localPath: undoubled(row.localPath),
    networkPath: undoubled(row.networkPath),
    environmentPath: undoubled(row.environmentPath),
    relativePath: undoubled(row.relativePath),
    driveType: numberOf(row.driveType),
    volumeSerial: serial ? hex32(serial) : undefined,
    volumeLabel: row.label,
    arguments: row.arguments,
  };
}
