// What the keys that hold text mean, whether they come from a hive or from an export.
import { baseName } from "../../formats/text.ts";
import { programOf } from "../../formats/windows_path.ts";
import { START_MODES } from "../host_observations.ts";
import type { Observation } from "../observation.ts";
import { inventoryDriver, inventoryFile, numberedFile } from "./amcache.ts";
import { detailedAutorun, hostFact, type HostFactFields } from "./observations.ts";
import { citing, type TextKey, valuesOf } from "./text_key.ts";

type Reader = (key: TextKey) => Observation[];

const DRIVER_TYPES = 0x0f;
const VERSION = "Microsoft\\Windows\\CurrentVersion";
const NT_VERSION = "Microsoft\\Windows NT\\CurrentVersion";
const RUN_KEYS = [
  "Run",
  "RunOnce",
  "RunOnce\\Setup",
  "RunOnceEx\\*",
  "RunOnceEx\\*\\Depend",
  "RunServices",
  "RunServicesOnce",
  "Policies\\Explorer\\Run",
].map((key) => `${VERSION}\\${key}`);
const TERMINAL_SERVER = `${NT_VERSION}\\Terminal Server\\Install\\Software`;

const AT_LOGON: [string, Reader][] = [
  ...RUN_KEYS.flatMap((key): [string, Reader][] => [
    [key, runKey()],
    [`${TERMINAL_SERVER}\\${key}`, runKey()],
  ]),
  [`${VERSION}\\Policies\\System`, runKey(["shell"])],
  [`${NT_VERSION}\\Windows`, runKey(["load", "run"])],
  [`${NT_VERSION}\\Winlogon`, runKey(["shell", "userinit", "taskman"])],
];

/** By the key's path, in which `*` is any one name. */
export const READERS: [string, Reader][] = [
  ...["", "Wow6432Node\\", "Software\\", "Software\\Wow6432Node\\"].flatMap((root) =>
    AT_LOGON.map(([key, reader]): [string, Reader] => [root + key, reader])
  ),
  ["CurrentControlSet\\Services\\*", service],
  ["CurrentControlSet\\Services\\*\\Parameters", service],
  ["CurrentControlSet\\Services\\SysMain", fact("sysmain", "Start", (mode) => START_MODES[+mode])],
  ["CurrentControlSet\\Control\\ComputerName\\ComputerName", fact("computer_name", "ComputerName")],
  ["CurrentControlSet\\Control\\ProductOptions", fact("product_type", "ProductType")],
  ["CurrentControlSet\\Control\\TimeZoneInformation", timeZone],
  [
    "CurrentControlSet\\Control\\Session Manager\\Memory Management\\PrefetchParameters",
    fact("prefetcher", "EnablePrefetcher"),
  ],
  [NT_VERSION, fact("product_name", "ProductName")],
  [NT_VERSION, fact("build", "CurrentBuildNumber")],
  [`${NT_VERSION}\\ProfileList\\*`, fact("profile", "ProfileImagePath")],
  ["Root\\InventoryApplicationFile\\*", inventoryFile],
  ["Root\\InventoryDriverBinary\\*", inventoryDriver],
  ["Root\\File\\*\\*", numberedFile],
];

const PATTERNS = READERS.map(([path, reader]): [RegExp, Reader] => {
  const pattern = path.replaceAll("\\", "\\\\").replaceAll("*", "[^\\\\]+")
    .replace("CurrentControlSet", "(Current)?ControlSet\\d*");
  return [new RegExp(`^${pattern}$`, "i"), reader];
});

export function isRead(path: string): boolean {
  return PATTERNS.some(([pattern]) => pattern.test(path));
}

/** What a key of an export says. */
export function observeKey(key: TextKey): Observation[] {
  return PATTERNS.flatMap(([pattern, reader]) => pattern.test(key.path) ? reader(key) : []);
}

function runKey(only?: string[]): Reader {
  return (key) =>
    key.values.filter(({ name }) => only?.includes(name.toLowerCase()) ?? true).flatMap((value) => {
      // Winlogon starts each of several commands that commas part.
      const commands = /winlogon$/i.test(key.path) ? value.text.split(",") : [value.text];
      return commands.map((command) => command.trim()).filter(Boolean).map((command) =>
        detailedAutorun.make(key.class, citing(key, value), {
          mechanism: "run-key",
          location: key.path,
          name: value.name,
          command,
          path: programOf(command),
          time: key.written,
          user: key.user,
        })
      );
    });
}

/** A service that a host process loads gives a second row, for its DLL. */
function service(key: TextKey): Observation[] {
  const [start, type, account] = valuesOf(key, "Start", "Type", "ObjectName");
  const [image, library] = valuesOf(key, "ImagePath", "ServiceDll");
  return [image, library].flatMap((value) =>
    !value ? [] : detailedAutorun.make(key.class, citing(key, value, start, type, account), {
      mechanism: "service",
      location: key.path,
      name: key.path.split("\\")[2],
      command: value.text,
      path: value === image ? programOf(value.text) : value.text,
      time: key.written,
      user: account?.text,
      start: start && START_MODES[+start.text],
      driver: type && (+type.text & DRIVER_TYPES) !== 0,
    })
  );
}

function fact(
  name: HostFactFields["name"],
  valueName: string,
  spell?: (text: string) => string | undefined,
): Reader {
  return (key) => {
    const [found] = valuesOf(key, valueName);
    if (!found) return [];
    const value = spell?.(found.text) ?? found.text;
    const user = name === "profile" ? baseName(key.path) : undefined;
    return [hostFact.make(key.class, citing(key, found), { name, value, user })];
  };
}

function timeZone(key: TextKey): Observation[] {
  const [named] = valuesOf(key, "TimeZoneKeyName");
  return [
    ...fact("time_zone", named ? "TimeZoneKeyName" : "StandardName")(key),
    ...fact("time_zone_bias", "ActiveTimeBias", (minutes) => String(+minutes | 0))(key),
  ];
}
