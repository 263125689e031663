import * as shared from "../host_observations.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

interface AutorunDetails {
  /** Whether a service is a kernel or file system driver. */
  driver?: boolean;
  /** These five are a task's. `registered` is text of its author's choosing, often with no zone. */
  enabled?: boolean;
  hidden?: boolean;
  triggers?: string[];
  author?: string;
  registered?: string;
}

/** The shared `autorun`, with what a hive or a task's definition adds. */
export const detailedAutorun = shared.autorun as ObservationType<
  shared.AutorunFields & AutorunDetails
>;

export interface PresenceDetails {
  /** In Shimcache, from 0 for the most recent. */
  position?: number;
  /** From Amcache. The first three are what the file says of itself. */
  publisher?: string;
  product?: string;
  original_name?: string;
  os_component?: boolean;
  /** From prefetch: the program that loaded the file, at or before `time`. */
  loaded_by?: string;
  /** From a shortcut or a jump list. */
  medium?: shared.FileAccessFields["medium"];
  volume_serial?: string;
}

/** The shared `presence`, with what each artifact adds. */
export const detailedPresence = shared.presence as ObservationType<
  shared.PresenceFields & PresenceDetails
>;

interface PrefetchFields {
  /** The program's full path where the file lists it, and otherwise `executable`. */
  path: string;
  /** Cut to 29 characters. */
  executable: string;
  hash: string;
  /** The last run. */
  time: string | null;
  run_times: string[];
  run_count: number;
  files_loaded: number;
  volume_serials: string[];
}

export const prefetchFile: ObservationType<PrefetchFields> = defineObservation("prefetch-file");

export interface ShortcutFields {
  artifact: "lnk" | "jumplist";
  /** The shortcut or jump list itself: its id in the evidence, or its path in an export. */
  file: string;
  /** The target. */
  path: string;
  /** When the target was last opened. Only an automatic jump list says. */
  time: string | null;
  /** The target's times. */
  times: Partial<shared.FileTimes>;
  size?: number;
  directory?: boolean;
  /** Many USB drives call themselves `fixed`. */
  medium: shared.FileAccessFields["medium"];
  volume_serial?: string;
  volume_label?: string;
  network_path?: string;
  arguments?: string;
  machine?: string;
  pinned?: boolean;
  user?: string;
}

export const shortcut: ObservationType<ShortcutFields> = defineObservation("shortcut");

/** A UserAssist entry that Windows put in a new profile, for a program that nobody ran. */
export const seededLaunch: ObservationType<shared.ExecutionFields> = defineObservation(
  "seeded-launch",
);

export interface UsbDeviceFields {
  /** `Disk&Ven_SanDisk&Prod_Cruzer&Rev_1.20`, or `VID_0781&PID_5530`. */
  device: string;
  /** With `&` as its second character, Windows made it up for a device that has none. */
  serial: string;
  /** Whether it is a drive. */
  storage: boolean;
  name?: string;
  /** The drive letter that it was the last to hold: `E:`. */
  drive?: string;
  /** When it was last connected. */
  time: string | null;
  first_installed: string | null;
  last_removed: string | null;
}

export const usbDevice: ObservationType<UsbDeviceFields> = defineObservation("usb-device");

export interface HostFactFields {
  name:
    | "computer_name"
    /** `WinNT` for a workstation, `ServerNT`, or `LanmanNT` for a domain controller. */
    | "product_type"
    | "product_name"
    | "build"
    | "time_zone"
    /** Minutes to add to local time to get UTC, when the hive was last written. */
    | "time_zone_bias"
    /** `EnablePrefetcher`: programs are recorded at 1 and 3, and not at 0 and 2. */
    | "prefetcher"
    /** How the SysMain service starts. It writes the prefetch files from Windows Vista on. */
    | "sysmain"
    /** The folder of the account `user`, a SID. */
    | "profile";
  value: string;
  user?: string;
}

export const hostFact: ObservationType<HostFactFields> = defineObservation("host-fact");

interface RegistryKeyFields {
  key: string;
  /** Its last write. */
  time: string | null;
}

export const registryKey: ObservationType<RegistryKeyFields> = defineObservation("registry-key");

interface RegistryValueFields {
  key: string;
  name: string;
  value_type: string;
  /** Strings as they are, numbers in decimal, anything else in hex. */
  data: string;
  /** In bytes. */
  size: number;
  truncated: boolean;
}

export const registryValue: ObservationType<RegistryValueFields> = defineObservation(
  "registry-value",
);
