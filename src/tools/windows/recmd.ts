// RECmd's batch output. A row is one value, or what one of its plugins made of a key.
import { EvidenceError } from "../../evidence/byte_source.ts";
import type { Cells } from "../../formats/table/layout.ts";
import { baseName } from "../../formats/text.ts";
import { formatTime, parseTime } from "../../formats/time.ts";
import type { Citation, Observation } from "../observation.ts";
import { type Artifacts, ownerOf } from "./artifacts.ts";
import { exportReader, set } from "./exports.ts";
import { observeKey } from "./keys.ts";
import { RECMD } from "./layouts.ts";
import { type TextKey, textValues } from "./text_key.ts";
import {
  assistedRun,
  markSeeds,
  moderatedRun,
  rot13,
  shimcacheFile,
  usbInstance,
} from "./traces.ts";

type Row = Cells<typeof RECMD>;
/** A value that waits for the others of its key, or what a plugin's row says by itself. */
type Item = { id: string; key: TextKey } | { id?: undefined; found: Observation[] };

export const readRecmd = exportReader(RECMD, (row, citations): Item[] => {
  if (row.deleted) return [];
  const key: TextKey = {
    class: `registry:${row.hiveType.toLowerCase()}`,
    // The path starts with the name of the root key, which differs from hive to hive.
    path: row.keyPath.replace(/^[^\\]*\\?/, ""),
    written: row.written,
    user: ownerOf(row.hivePath),
    values: [{ name: row.name.replace(/^\(default\)$/, ""), text: row.data, citations }],
    citations: [],
  };
  if (row.type === "(plugin)") return [{ found: fromPlugin(row, key, citations) }];
  return [{ id: `${row.hivePath}\0${row.keyPath}`, key }];
}, (items): Artifacts => {
  const keys = new Map<string, TextKey>();
  const observations: Observation[] = [];
  for (const item of items) {
    if (item.id === undefined) observations.push(...item.found);
    else {
      // A batch file can ask for one value several times.
      const { values } = keys.getOrInsert(item.id, item.key);
      const [value] = item.key.values;
      if (!values.some(({ name }) => name === value.name)) values.push(value);
    }
  }
  return { observations: [...markSeeds(observations), ...[...keys.values()].flatMap(observeKey)] };
});

function fromPlugin(row: Row, key: TextKey, citations: Citation[]): Observation[] {
  const { data, data2, data3 } = row;
  const { path } = key;
  if (/\\[bd]am\\(State\\)?UserSettings\\/i.test(path)) {
    const [program] = fields(data, /^Program: (.*)/);
    const run = { path: program, time: timeAfter("Execution time", data2), user: baseName(path) };
    return [moderatedRun(citations, path, run)];
  }
  if (/\\UserAssist\\/i.test(path)) {
    const run_count = Number(data3.replace(/\D/g, ""));
    const run = { time: timeAfter("Last executed", data2), run_count, user: key.user };
    // The value's own name keeps the folder's GUID, which the plugin replaces with words.
    return assistedRun(citations, rot13(row.name), run);
  }
  if (/\\Session Manager\\AppCompat/i.test(path)) {
    const position = /Position: (\d+)/.exec(data3)?.[1];
    const modified = timeAfter("Modified", data2);
    return [
      shimcacheFile(citations, {
        path: data,
        modified,
        position: position ? +position : undefined,
      }),
    ];
  }
  if (/^[^\\]+\\Services(\\[^\\]+)?$/i.test(path)) return service(row, key, citations);
  if (/\\Enum\\USBSTOR/i.test(path)) {
    const [vendor, product, revision, serial] = fields(
      data,
      /^Manufacturer?: (.*) Title: (.*) Version: (.*) SerialNumber: (.*)/,
    );
    return [usbInstance(citations, `USBSTOR\\Disk&${vendor}&${product}&${revision}\\${serial}`, {
      time: timeAfter("LastConnected", data3),
      first_installed: timeAfter("FirstInstalled", data3),
      last_removed: timeAfter("LastRemoved", data3),
    })];
  }
  if (/\\TimeZoneInformation$/i.test(path)) return observeKey(key);
  return [];
}

function service({ data, data2, data3 }: Row, key: TextKey, citations: Citation[]): Observation[] {
  const [name] = fields(data, /^Name: (.*?) Desc:/);
  const [ImagePath, ServiceDll] = fields(data2, /^Image path: ?(.*?) ?ServiceDLL: ?(.*)/s);
  const path = `${key.path.split("\\")[0]}\\Services\\${name}`;
  return [
    { path, written: timeAfter("Name last write", data3), values: textValues({ ImagePath }) },
    {
      path: `${path}\\Parameters`,
      written: timeAfter("Parameters last write", data3),
      values: textValues({ ServiceDll }),
    },
  ].flatMap((part) => observeKey({ ...key, ...part, citations }));
}

function fields(text: string, pattern: RegExp): string[] {
  const found = pattern.exec(text);
  if (found) return found.slice(1);
  throw new EvidenceError("a plugin's row has a layout that is not known: give the hive itself");
}

function timeAfter(label: string, text: string): string | null {
  // The plugin for USB drives puts no space between a time and the next label.
  const [, day, clock] = new RegExp(`${label}: (\\d{4}-\\d\\d-\\d\\d) ([\\d:.]+)`).exec(text) ??
    [];
  if (!day || day < "1601") return null;
  try {
    return set(formatTime(parseTime(`${day}T${clock}Z`)));
  } catch {
    throw new EvidenceError(`"${label}" is not followed by a time`);
  }
}
