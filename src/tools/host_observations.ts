// The facts that several artifacts record, each in one shape whichever artifact or export gave it.
import { defineObservation, type ObservationType } from "./observation.ts";

/** The four NTFS times of a file. */
export interface FileTimes {
  created: string | null;
  modified: string | null;
  changed: string | null;
  accessed: string | null;
}

export interface FileFields {
  /** From the volume's root, with backslashes: `\Windows\notepad.exe`. */
  path: string;
  volume: string;
  entry: number | null;
  sequence: number | null;
  size: number | null;
  directory: boolean;
  deleted: boolean;
  /** `$STANDARD_INFORMATION`, which a program can set. */
  times: FileTimes;
  /** `$FILE_NAME`, where the source has it. */
  name_times: FileTimes | null;
}

/** A file as its file system lists it. */
export const file: ObservationType<FileFields> = defineObservation("file");

export interface ExecutionFields {
  /** `prefetch`, `bam`, `userassist`, `security-4688`, `sysmon-1`… */
  artifact: string;
  path: string;
  time: string | null;
  run_count?: number;
  command_line?: string;
  parent?: string;
  pid?: number;
  parent_pid?: number;
  user?: string;
  /** Lower-case hex, by algorithm. */
  hashes?: Record<string, string>;
}

/** A program ran. */
export const execution: ObservationType<ExecutionFields> = defineObservation("execution");

/** Seconds between two records of one start. Prefetch is stamped up to ten seconds after it. */
export const SAME_START = 15;

export interface PresenceFields {
  /** `shimcache`, `amcache`, `lnk`, `jumplist`, `prefetch` (a file that a program loaded)… */
  artifact: string;
  path: string;
  /** When the artifact noted the file, if it says. */
  time: string | null;
  /** The file's own times, as they were when it was noted. */
  times: Partial<FileTimes>;
  size?: number;
  hashes?: Record<string, string>;
}

/** Something other than the file system noted a file. That does not show that it ran. */
export const presence: ObservationType<PresenceFields> = defineObservation("presence");

export interface AutorunFields {
  mechanism: "run-key" | "service" | "task";
  /** The key, the task's path, or the event that recorded the install. */
  location: string;
  name: string;
  command: string;
  /** The program that the command starts. */
  path: string;
  time: string | null;
  user?: string;
  /** When a service starts: `boot`, `system`, `automatic`, `manual` or `disabled`. */
  start?: string;
}

/** A command is set to start by itself. */
export const autorun: ObservationType<AutorunFields> = defineObservation("autorun");

/** How a service starts, by the number in its `Start` value. */
export const START_MODES = ["boot", "system", "automatic", "manual", "disabled"];

export interface LogonFields {
  time: string;
  success: boolean;
  user: string;
  domain: string | null;
  /** Windows' logon type: 2 interactive, 3 network, 10 remote desktop… */
  logon_type: number | null;
  logon_id: string | null;
  package: string | null;
  computer: string | null;
  from_address: string | null;
  from_computer: string | null;
}

export const logon: ObservationType<LogonFields> = defineObservation("logon");

export interface FileAccessFields {
  artifact: string;
  path: string;
  time: string | null;
  medium: "fixed" | "removable" | "network" | "unknown";
  volume_serial?: string;
  volume_label?: string;
  size?: number;
  user?: string;
}

/** A user opened a file. */
export const fileAccess: ObservationType<FileAccessFields> = defineObservation("file-access");

interface TimeChangeFields {
  artifact: string;
  path: string;
  time: string;
  field: keyof FileTimes;
  from: string | null;
  to: string | null;
  /** The program that did it. */
  by?: string;
}

/** A monitor outside the file system, such as Sysmon, saw a file's time being set. */
export const timeChange: ObservationType<TimeChangeFields> = defineObservation("time-change");

export interface ConnectionFields {
  /** `pcap`, `netscan`, `sockstat`, `sysmon-3`… */
  artifact: string;
  time: string | null;
  protocol: string;
  source_address: string | null;
  source_port: number | null;
  destination_address: string | null;
  destination_port: number | null;
  state?: string;
  /** The name that DNS, TLS or HTTP gave the destination. */
  domain?: string;
  bytes_sent?: number;
  bytes_received?: number;
  pid?: number;
  /** The program that owns it. */
  path?: string;
}

export const connection: ObservationType<ConnectionFields> = defineObservation("connection");

/** A port is soon used again, and two clocks seldom agree to the second. */
export const SAME_SOCKET_SECONDS = 600;
