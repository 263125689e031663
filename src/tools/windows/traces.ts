// What the keys that hold binary data mean, once a hive's reader or another tool has decoded them.
import type { ShimcacheEntry } from "../../formats/shimcache/shimcache.ts";
import { execution } from "../host_observations.ts";
import type { Citation, Observation } from "../observation.ts";
import { detailedPresence, seededLaunch, usbDevice, type UsbDeviceFields } from "./observations.ts";

const SYSTEM = "registry:system";

export function shimcacheFile(
  citations: Citation[],
  { path, position, modified, size, cached }: Omit<ShimcacheEntry, "ranges" | "position"> & {
    position?: number;
  },
): Observation {
  return detailedPresence.make(SYSTEM, citations, {
    artifact: "shimcache",
    path: path.replace(/^\\\?\?\\(?=.:)/, ""),
    time: cached ?? null,
    times: { modified },
    size,
    position,
  });
}

/** An entry of the Background or the Desktop Activity Moderator. `user` is a SID. */
export function moderatedRun(
  citations: Citation[],
  keyPath: string,
  run: { path: string; time: string | null; user: string },
): Observation {
  const artifact = /\\dam\\/i.test(keyPath) ? "dam" : "bam";
  return execution.make(SYSTEM, citations, { artifact, ...run });
}

/** A UserAssist value, by its decoded name, if it counts a launch. */
export function assistedRun(
  citations: Citation[],
  name: string,
  run: { time: string | null; run_count: number; user?: string },
): Observation[] {
  const path = name.replace(/^UEME_RUNPATH:/, "");
  // A window that only took the focus has a value too, with no time and no count.
  if (path.startsWith("UEME_") || (run.time === null && run.run_count === 0)) return [];
  return [execution.make("registry:ntuser", citations, { artifact: "userassist", path, ...run })];
}

/**
 * Windows fills a new profile's Start menu by giving a dozen programs a run count and one and the
 * same time. A real launch shares its time with its own shortcut at most.
 */
export function markSeeds(rows: Observation[]): Observation[] {
  const launches = rows.filter(execution.is).filter((row) =>
    row.artifact === "userassist" && row.time
  );
  const groups = Map.groupBy(launches, ({ user, time }) => `${user} ${time}`).values();
  const seeds = new Set<Observation>(
    groups.filter((group) => new Set(group.map(({ path }) => path)).size > 2).flatMap((group) =>
      group
    ),
  );
  return rows.map((row) => seeds.has(row) ? { ...row, type: seededLaunch.name } : row);
}

/** A device, by the path of its key: `…\USBSTOR\<device>\<serial>`. */
export function usbInstance(
  citations: Citation[],
  keyPath: string,
  known: Partial<UsbDeviceFields>,
): Observation {
  const [bus, device, instance] = keyPath.split("\\").slice(-3);
  const storage = bus.toUpperCase() === "USBSTOR";
  const serial = storage ? instance.replace(/&\d+$/, "") : instance;
  const times = { time: null, first_installed: null, last_removed: null };
  return usbDevice.make(SYSTEM, citations, { device, serial, storage, ...times, ...known });
}

/** How UserAssist hides its names. */
export function rot13(text: string): string {
  return text.replace(
    /[a-z]/gi,
    (letter) => String.fromCharCode(letter.charCodeAt(0) + (letter.toLowerCase() < "n" ? 13 : -13)),
  );
}
