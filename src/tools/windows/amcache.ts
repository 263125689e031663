import { formatOptionalTime } from "../../formats/time.ts";
import type { PresenceFields } from "../host_observations.ts";
import type { Citation, Observation } from "../observation.ts";
import { detailedPresence, type PresenceDetails } from "./observations.ts";
import { citing, type TextKey, valuesOf } from "./text_key.ts";

/** Amcache hashes no more of a file than this. */
const HASHED_BYTES = 31_457_280;

type AmcacheFile = Omit<PresenceFields, "artifact"> & PresenceDetails & { sha1?: string };

export function amcacheFile(citations: Citation[], { sha1, ...file }: AmcacheFile): Observation {
  const digest = /^(?:0000)?([\da-f]{40})$/i.exec(sha1 ?? "")?.[1].toLowerCase();
  const algorithm = (file.size ?? 0) > HASHED_BYTES ? "sha1_of_first_30_mib" : "sha1";
  const fields = {
    artifact: "amcache",
    ...file,
    hashes: digest ? { [algorithm]: digest } : undefined,
  };
  return detailedPresence.make("registry:amcache", citations, fields);
}

/** Amcache from Windows 10 1607. */
export function inventoryFile(key: TextKey): Observation[] {
  const values = valuesOf(
    key,
    ...["LowerCaseLongPath", "FileId", "Size", "Publisher", "ProductName", "OriginalFileName"],
    "IsOsComponent",
  );
  const [path, sha1, size, publisher, product, original_name, os] = values.map((v) => v?.text);
  if (!path) return [];
  return [amcacheFile(citing(key, ...values), {
    path,
    time: key.written,
    times: {},
    size: sizeOf(size),
    sha1,
    publisher,
    product,
    original_name,
    os_component: os === undefined ? undefined : os === "1",
  })];
}

export function inventoryDriver(key: TextKey): Observation[] {
  const values = valuesOf(key, "DriverId", "DriverCompany", "Product", "DriverInBox");
  const [sha1, publisher, product, inBox] = values.map((value) => value?.text);
  const path = key.path.split("\\")[2].replaceAll("/", "\\");
  // The first builds to have this key named its entries by hash, and kept no path.
  if (!path.includes("\\")) return [];
  return [amcacheFile(citing(key, ...values), {
    path,
    time: key.written,
    times: {},
    sha1,
    publisher,
    product,
    os_component: inBox === undefined ? undefined : inBox === "1",
  })];
}

/** Amcache of Windows 8 and early 10, whose values are named by numbers. */
export function numberedFile(key: TextKey): Observation[] {
  const values = valuesOf(key, "15", "101", "6", "1", "0", "12", "17");
  const [path, sha1, size, publisher, product, created, modified] = values.map((v) => v?.text);
  if (!path) return [];
  return [amcacheFile(citing(key, ...values), {
    path,
    time: key.written,
    times: { created: timeFrom(created), modified: timeFrom(modified) },
    size: sizeOf(size),
    sha1,
    publisher,
    product,
  })];
}

function sizeOf(text?: string): number | undefined {
  return Number.isSafeInteger(Number(text)) ? Number(text) : undefined;
}

function timeFrom(filetime = ""): string | null {
  return /^\d{1,19}$/.test(filetime) ? formatOptionalTime(BigInt(filetime)) : null;
}
