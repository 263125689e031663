import type { Cells } from "../../formats/table/layout.ts";
import { autorun } from "../host_observations.ts";
import type { Observation } from "../observation.ts";
import { ownerOf } from "./artifacts.ts";
import { isRead, observeKey } from "./keys.ts";
import type { PLASO } from "./layouts.ts";
import { listOf, numberOf, type Row, timeMeaning } from "./plaso_row.ts";
import { textValues } from "./text_key.ts";
import { assistedRun, markSeeds, moderatedRun, shimcacheFile, usbInstance } from "./traces.ts";

const PREFIX = "windows:registry:";
const ROOT = /^(?:HKEY_LOCAL_MACHINE\\(\w+)|(HKEY_CURRENT_USER))?\\/i;

/** What the rows of one record say, by the end of their `data_type`. */
const TYPES = new Map<string, (rows: Row[]) => Observation[]>(Object.entries({
  "key_value": ([row]: Row[]) =>
    fromKey(row, listOf(row.values).map(Object).map(({ name, data }) => [name, data])),
  "run": ([row]: Row[]) =>
    fromKey(
      row,
      listOf(row.entries).map((entry) => /^(.*?): (.*)$/s.exec(String(entry))?.slice(1) ?? []),
    ),
  "timezone": ([row]: Row[]) =>
    fromKey(
      row,
      Array.from(row.configuration.matchAll(/(\w+): (.*?)(?= \w+: |$)/g), (pair) => pair.slice(1)),
    ),
  "service": ([row]: Row[]) =>
    fromKey(
      row,
      Object.entries({
        ImagePath: row.imagePath,
        ServiceDll: row.serviceDll,
        Start: row.start,
        Type: row.serviceType,
        ObjectName: row.account,
      }),
    ),
  "bam": ([{ citations, keyPath, path, time, sid }]: Row[]) => [
    moderatedRun(citations, keyPath, { path, time, user: sid }),
  ],
  "userassist": ([{ citations, valueName, time, runCount, file }]: Row[]) =>
    // plaso explains some folders in brackets, after the variable that stands for them.
    assistedRun(citations, valueName.replace(/^\{?(%\w+%)( \(%.*?\)(?=\\))?/, "$1"), {
      time,
      run_count: numberOf(runCount) ?? 0,
      user: ownerOf(file),
    }),
  "appcompatcache": (rows: Row[]) => [
    shimcacheFile(rows.flatMap(({ citations }) => citations), {
      path: rows[0].path,
      position: (numberOf(rows[0].index) ?? 1) - 1,
      modified: timeMeaning(rows, /modification/i),
    }),
  ],
  "usbstor:instance": (rows: Row[]) => [
    usbInstance(rows.flatMap(({ citations }) => citations), `\\\\${rows[0].keyPath}`, {
      name: rows[0].deviceName || undefined,
      time: timeMeaning(rows, /last connection/i),
      first_installed: timeMeaning(rows, /installation/i),
      last_removed: timeMeaning(rows, /disconnect/i),
    }),
  ],
}));

/** Most of a timeline's keys mean nothing to us, and are not kept. */
export function isWanted({ type, keyPath }: Cells<typeof PLASO>): boolean {
  const name = type.slice(PREFIX.length);
  return name === "key_value" ? isRead(keyPath.replace(ROOT, "")) : TYPES.has(name);
}

export function observeRegistryRows(rows: Row[]): Observation[] {
  const records = Map.groupBy(rows, (row) => {
    const own = /(appcompatcache|instance)$/.test(row.type) ? "" : JSON.stringify(row.citations);
    return [row.type, row.file, row.keyPath, row.index, own].join("\0");
  });
  const found = [...records.values()]
    .flatMap((record) => TYPES.get(record[0].type.slice(PREFIX.length))?.(record) ?? []);
  // plaso gives a service's DLL with the service, and again with its Parameters key.
  const listed = new Set(
    found.filter(autorun.is).map((row) => `${row.location} ${row.command}`.toLowerCase()),
  );
  return markSeeds(found).filter((row) =>
    !autorun.is(row) || !listed.has(`${row.location}\\Parameters ${row.command}`.toLowerCase())
  );
}

function fromKey({ keyPath, time, file, citations }: Row, values: unknown[][]): Observation[] {
  const [, machine, user] = ROOT.exec(keyPath) ?? [];
  const texts = values.map(([name, data]) => [String(name ?? ""), String(data ?? "")]);
  return observeKey({
    class: `registry:${machine?.toLowerCase() ?? (user ? "ntuser" : "amcache")}`,
    path: keyPath.replace(ROOT, ""),
    written: time,
    user: ownerOf(file),
    values: textValues(Object.fromEntries(texts)),
    citations,
  });
}
