import { salvage } from "../../formats/salvage.ts";
import { Struct } from "../../formats/bytes.ts";
import type { Damage } from "../../formats/damage.ts";
import type { Key } from "../../formats/registry/hive.ts";
import { bytesOf, locate, textOf, timeOf, type Value } from "../../formats/registry/value.ts";
import { parseShimcache } from "../../formats/shimcache/shimcache.ts";
import { utf16 } from "../../formats/text.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Citation, Observation } from "../observation.ts";
import { cite } from "./artifacts.ts";
import { READERS } from "./keys.ts";
import type { TextKey } from "./text_key.ts";
import { assistedRun, moderatedRun, rot13, shimcacheFile, usbInstance } from "./traces.ts";

const USER_ASSIST = "Software\\Microsoft\\Windows\\CurrentVersion\\Explorer\\UserAssist";
const DEVICE_TIMES = "Properties\\{83da6326-97a6-4088-9453-a1923f573b29}";

interface Hive {
  cited: string;
  class: string;
  user?: string;
  damage: Damage;
}

/** Everything that we draw from a hive. */
export function observeHive(root: Key, hive: Hive): Observation[] {
  const under = (...paths: string[]): Key[] => paths.flatMap((path) => keysAt(root, path));
  const moderators = ["bam", "bam\\State", "dam", "dam\\State"]
    .map((key) => `CurrentControlSet\\Services\\${key}\\UserSettings\\*`);
  // Older control sets can hold entries that the current one has lost.
  const caches = ["AppCompatCache", "AppCompatibility"]
    .map((key) => `*\\Control\\Session Manager\\${key}`);
  const drives = root.key("MountedDevices")?.values.filter(({ name }) => name.endsWith(":")) ?? [];
  return [
    ...READERS.flatMap(([path, reader]) => under(path).flatMap((key) => reader(asText(key, hive)))),
    ...under(...caches).flatMap((key) => shimcache(key, hive)),
    ...under(...moderators).flatMap((key) => moderator(key, hive)),
    ...under(`${USER_ASSIST}\\*\\Count`).flatMap((key) => userAssist(key, hive)),
    ...under("CurrentControlSet\\Enum\\USBSTOR\\*\\*", "CurrentControlSet\\Enum\\USB\\*\\*")
      .map((key) => usb(key, drives, hive)),
  ];
}

/** The keys at a path, in which `*` is any name and `CurrentControlSet` is the one last in use. */
export function keysAt(root: Key, path: string): Key[] {
  const step = (key: Key, name: string): Key[] | Key => {
    if (name === "*") return key.subkeys;
    if (key !== root || name.toLowerCase() !== "currentcontrolset") return key.key(name) ?? [];
    const current = root.key("Select")?.value("Current");
    return (current && root.key(`ControlSet${textOf(current).padStart(3, "0")}`)) ??
      root.subkeys.filter((set) => /^(Current)?ControlSet\d*$/i.test(set.name));
  };
  return path.split("\\").reduce((keys, name) => keys.flatMap((key) => step(key, name)), [root]);
}

export function citeValue(cited: string, value: Value): Citation[] {
  // Up to four bytes of data lie inside the value's own record.
  return cite(
    cited,
    value.node,
    ...value.pieces.filter((piece) => piece.base !== value.node.base + 8),
  );
}

function asText(key: Key, hive: Hive): TextKey {
  const values = key.values.map((value) => ({
    name: value.name,
    get text(): string {
      return textOf(value);
    },
    get citations(): Citation[] {
      return citeValue(hive.cited, value);
    },
  }));
  const { path, written, node } = key;
  return {
    class: hive.class,
    user: hive.user,
    path,
    written,
    values,
    citations: cite(hive.cited, node),
  };
}

function shimcache(key: Key, { cited, damage }: Hive): Observation[] {
  const value = key.value("AppCompatCache");
  if (!value) return [];
  const cause = "the Shimcache has a layout that is not known";
  const entries = salvage(damage, cause, () => parseShimcache(bytesOf(value), damage), key.path);
  return (entries ?? []).map((entry) =>
    shimcacheFile(cite(cited, ...entry.ranges.flatMap((range) => locate(value, range))), entry)
  );
}

function moderator(key: Key, { cited }: Hive): Observation[] {
  return key.values.flatMap((value) => {
    const run = { path: value.name, time: timeOf(value), user: key.name };
    return run.time ? moderatedRun(citeValue(cited, value), key.path, run) : [];
  });
}

function userAssist(key: Key, { cited, user }: Hive): Observation[] {
  return key.values.flatMap((value) => {
    const data = new Struct(bytesOf(value), "UserAssist value");
    if (data.length !== 16 && data.length < 68) return [];
    // Before Windows 7 a value has 16 bytes, and counts from 5.
    const [timeAt, start] = data.length === 16 ? [8, 5] : [60, 0];
    const time = formatOptionalTime(data.u64(timeAt));
    const run = { time, run_count: Math.max(0, data.u32(4) - start), user };
    return assistedRun(citeValue(cited, value), rot13(value.name), run);
  });
}

function usb(key: Key, drives: Value[], { cited }: Hive): Observation {
  const property = (id: string): Value | undefined =>
    (key.key(`${DEVICE_TIMES}\\00${id}`) ?? key.key(`${DEVICE_TIMES}\\000000${id}\\00000000`))
      ?.values.find(({ name }) => name === "" || name === "Data");
  const [installed, arrived, removed] = ["65", "66", "67"].map(property);
  const name = key.value("FriendlyName") ?? key.value("DeviceDesc");
  const driver = key.value("Service");
  const id = `${key.path.split("\\").slice(-3).join("#")}#`.toLowerCase();
  const drive = drives.find((value) => utf16(bytesOf(value)).toLowerCase().includes(id));
  const values = [name, driver, installed, arrived, removed, drive]
    .flatMap((value) => value ? citeValue(cited, value) : []);
  return usbInstance([...cite(cited, key.node), ...values], key.path, {
    // A name from a driver's INF file reads `@usb.inf,%key%;The name`.
    name: name && textOf(name).replace(/^@.*?;/, ""),
    // Fast drives speak SCSI over USB, and are not listed under USBSTOR.
    ...driver && /^uaspstor$/i.test(textOf(driver)) && { storage: true },
    drive: drive?.name.slice(-2),
    time: timeOf(arrived),
    first_installed: timeOf(installed),
    last_removed: timeOf(removed),
  });
}
