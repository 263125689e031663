// The four hives that scenarios use, and the keys that go in them.
import { crc32 } from "node:zlib";
import { baseName } from "../../src/formats/text.ts";
import { rot13 } from "../../src/tools/windows/traces.ts";
import { bytesOf, filetime, struct, u16, wide } from "./fields.ts";
import { type KeySpec, writeHive } from "./hive.ts";

const SET = "ControlSet001";
const VERSION = "Microsoft\\Windows\\CurrentVersion";
const FILETIME_PROPERTY = 0xffff0010;

export interface HostSpec {
  name?: string;
  server?: boolean;
  /** `EnablePrefetcher`: 3 on a workstation. */
  prefetcher?: number;
}

/** A SYSTEM hive, for `service`, `shimcache`, `bam` and `usbDrive`. */
export function systemHive(keys: KeySpec[], host: HostSpec = {}): Uint8Array {
  const { name = "WORKSTATION", server = false, prefetcher = server ? 0 : 3 } = host;
  const control = (path: string, values: KeySpec["values"]): KeySpec => (
    { path: `${SET}\\Control\\${path}`, values }
  );
  return writeHive("SYSTEM", [
    { path: "Select", values: { Current: 1, Default: 1, LastKnownGood: 1 } },
    { path: "MountedDevices" },
    control("ComputerName\\ComputerName", { ComputerName: name }),
    control("ProductOptions", { ProductType: server ? "ServerNT" : "WinNT" }),
    control("TimeZoneInformation", { TimeZoneKeyName: "UTC", Bias: 0, ActiveTimeBias: 0 }),
    control("Session Manager\\Memory Management\\PrefetchParameters", {
      EnablePrefetcher: prefetcher,
    }),
    ...keys,
  ]);
}

/** A SOFTWARE hive, for `runKey`. */
export function softwareHive(keys: KeySpec[]): Uint8Array {
  const values = { ProductName: "Windows 10 Pro", CurrentBuildNumber: "19045" };
  const version = { path: "Microsoft\\Windows NT\\CurrentVersion", values };
  return writeHive("\\SystemRoot\\System32\\Config\\SOFTWARE", [
    { path: "Classes" },
    version,
    ...keys,
  ]);
}

/** An NTUSER.DAT, for `runKey` and `userAssist`. The keys go under its `Software`. */
export function userHive(user: string, keys: KeySpec[]): Uint8Array {
  return writeHive(`\\??\\C:\\Users\\${user}\\ntuser.dat`, [
    { path: "Software" },
    ...keys.map((key) => ({ ...key, path: `Software\\${key.path}` })),
  ]);
}

/** An Amcache.hve, for `amcacheFile`. */
export function amcacheHive(keys: KeySpec[]): Uint8Array {
  return writeHive("\\AppCompat\\Programs\\Amcache.hve", [{ path: "Root" }, ...keys]);
}

export function runKey(values: Record<string, string>, time: string, key = "Run"): KeySpec {
  return { path: `${VERSION}\\${key}`, time, values };
}

export function userAssist(path: string, time: string, runCount = 1): KeySpec {
  return {
    path: `${VERSION}\\Explorer\\UserAssist\\{CEBFF5CD-ACE2-4F4F-9178-9926F41749EA}\\Count`,
    time,
    values: { [rot13(path)]: struct(72, { 4: runCount, 60: filetime(time) }) },
  };
}

/** `start` is 2 for automatic, 3 for manual and 4 for disabled. */
export function service(name: string, command: string, time: string, start = 2): KeySpec {
  const values = { ImagePath: command, Start: start, Type: 0x10, ObjectName: "LocalSystem" };
  return { path: `${SET}\\Services\\${name}`, time, values };
}

/** The cache of Windows 10, most recent first. */
export function shimcache(files: { path: string; modified: string }[]): KeySpec {
  const entries = files.map(({ path, modified }) => {
    const entry = bytesOf(u16(2 * path.length), wide(path), filetime(modified), 0);
    return bytesOf("10ts", crc32(entry), entry.length, entry);
  });
  return {
    path: `${SET}\\Control\\Session Manager\\AppCompatCache`,
    values: { AppCompatCache: bytesOf(struct(0x34, { 0: 0x34, 40: files.length }), ...entries) },
  };
}

export function bam(path: string, time: string, sid = "S-1-5-21-1-2-3-1001"): KeySpec {
  const name = path.replace(/^.:/, "\\Device\\HarddiskVolume2");
  return {
    path: `${SET}\\Services\\bam\\State\\UserSettings\\${sid}`,
    time,
    values: { Version: 1, [name]: struct(24, { 0: filetime(time), 20: 2 }) },
  };
}

export function amcacheFile(
  file: { path: string; time: string; sha1: string; size?: number; publisher?: string },
): KeySpec {
  const path = file.path.toLowerCase();
  return {
    path: `Root\\InventoryApplicationFile\\${baseName(path).slice(0, 16)}|${
      crc32(path).toString(16)
    }`,
    time: file.time,
    values: {
      LowerCaseLongPath: path,
      Name: baseName(file.path),
      FileId: `0000${file.sha1}`,
      Size: BigInt(file.size ?? 0),
      Publisher: file.publisher ?? "",
    },
  };
}

/** The keys of a USB drive that was mounted as `drive`, such as `E:`. */
export function usbDrive(
  usb: { serial: string; drive: string; connected: string; removed?: string },
): KeySpec[] {
  const instance = `USBSTOR\\Disk&Ven_Generic&Prod_Flash_Disk&Rev_8.07\\${usb.serial}&0`;
  const path = `${SET}\\Enum\\${instance}`;
  const mounted = `_??_${instance.replaceAll("\\", "#")}#{53f56307-b6bf-11d0-94f2-00a0c91efb8b}`;
  const times = {
    "0064": usb.connected,
    "0065": usb.connected,
    "0066": usb.connected,
    "0067": usb.removed,
  };
  return [
    { path, time: usb.connected, values: { FriendlyName: "Generic Flash Disk USB Device" } },
    { path: "MountedDevices", values: { [`\\DosDevices\\${usb.drive}`]: wide(mounted) } },
    ...Object.entries(times).filter(([, time]) => time).map(([id, time]) => ({
      path: `${path}\\Properties\\{83da6326-97a6-4088-9453-a1923f573b29}\\${id}`,
      time,
      values: { "": { type: FILETIME_PROPERTY, bytes: bytesOf(filetime(time)) } },
    })),
  ];
}
