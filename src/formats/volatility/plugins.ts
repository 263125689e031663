// What Volatility 3's plugins print. No output names its plugin, so each is known by its columns.
import type { Column, Layout } from "../table/layout.ts";

export type System = "windows" | "linux";

/** A row of any plugin. A cell that Volatility could not read is left out. Addresses are hex. */
export interface Cells {
  pid?: number;
  tid?: number;
  parent_pid?: number;
  name?: string;
  time?: string;
  exit_time?: string;
  threads?: number;
  state?: string;
  path?: string;
  /** The kernel's own record of a program's path, which the process cannot rewrite. */
  audited_path?: string;
  command?: string;
  start?: string;
  end?: string;
  size?: string;
  protection?: string;
  hexdump?: string;
  family?: string;
  protocol?: string;
  local_address?: string;
  local_port?: string;
  remote_address?: string;
  remote_port?: string;
  key?: string;
  type?: string;
  value?: string;
}

type Columns = Partial<Record<keyof Cells, Column>>;

export interface Plugin extends Layout {
  system: System;
  /** What its rows are. `list` walks the kernel's list of processes, and `scan` searches memory. */
  gives:
    | "list"
    | "scan"
    | "commands"
    | "regions"
    | "modules"
    | "sockets"
    | "history"
    | "keys"
    | "info";
}

function plugin(
  name: string,
  gives: Plugin["gives"],
  required: Columns,
  optional?: Columns,
): Plugin {
  return {
    name,
    system: name.startsWith("linux") ? "linux" : "windows",
    gives,
    required,
    optional,
  };
}

const pid: Column = ["integer", "PID"];
const parent_pid: Column = ["integer", "PPID"];
const name: Column = ["text", "Process"];
const hexdump: Column = ["text", "Hexdump"];
const protection: Column = ["text", "Protection"];
const state: Column = ["text", "State"];
const path: Column = ["text", "Path"];

const EPROCESS: Columns = {
  pid,
  parent_pid,
  name: ["text", "ImageFileName"],
  threads: ["integer", "Threads"],
  time: ["time", "CreateTime"],
  exit_time: ["time", "ExitTime"],
};
const TASK: Columns = { pid, parent_pid, name: ["text", "COMM"] };
const tid: Column = ["integer", "TID"];

/** The first that fits a header is its plugin, but `windows.psscan` has the columns of `pslist`. */
export const PLUGINS: Plugin[] = [
  plugin("windows.pstree", "list", {
    ...EPROCESS,
    audited_path: ["text", "Audit"],
    command: ["text", "Cmd"],
    path,
  }),
  plugin("windows.pslist", "list", EPROCESS),
  plugin("windows.psscan", "scan", EPROCESS),
  plugin("windows.cmdline", "commands", { pid, name, command: ["text", "Args"] }),
  plugin("windows.malfind", "regions", {
    pid,
    name,
    start: ["big", "Start VPN"],
    end: ["big", "End VPN"],
    protection,
    hexdump,
  }),
  plugin("windows.dlllist", "modules", {
    pid,
    name,
    start: ["big", "Base"],
    size: ["big", "Size"],
    path,
    time: ["time", "LoadTime"],
  }),
  plugin("windows.netscan", "sockets", {
    pid,
    name: ["text", "Owner"],
    protocol: ["text", "Proto"],
    local_address: ["text", "LocalAddr"],
    local_port: ["text", "LocalPort"],
    remote_address: ["text", "ForeignAddr"],
    remote_port: ["text", "ForeignPort"],
    state,
  }, { time: ["time", "Created"] }),
  plugin("windows.printkey", "keys", {
    time: ["time", "Last Write Time"],
    start: ["big", "Hive Offset"],
    type: ["text", "Type"],
    key: ["text", "Key"],
    name: ["text", "Name"],
    value: ["text", "Data"],
  }),
  plugin("linux.psscan", "scan", { ...TASK, state: ["text", "EXIT_STATE"] }, { tid }),
  plugin("linux.psaux", "commands", { ...TASK, command: ["text", "ARGS"] }),
  plugin("linux.pslist", "list", { ...TASK, start: ["big", "OFFSET (V)"] }, {
    tid,
    time: ["time", "CREATION TIME"],
  }),
  plugin("linux.bash", "history", {
    pid,
    name,
    time: ["time", "CommandTime"],
    command: ["text", "Command"],
  }),
  plugin("linux.malfind", "regions", {
    pid,
    name,
    start: ["big", "Start"],
    end: ["big", "End"],
    protection,
    hexdump,
  }, { path }),
  plugin("linux.sockstat", "sockets", {
    pid,
    family: ["text", "Family"],
    protocol: ["text", "Proto"],
    local_address: ["text", "Source Addr"],
    local_port: ["text", "Source Port"],
    remote_address: ["text", "Destination Addr"],
    remote_port: ["text", "Destination Port"],
    state,
  }, { name: ["text", "Process Name"] }),
];

/** Its columns are too common to tell it by, so it needs another sign of Volatility. */
export const INFO: Plugin = {
  ...plugin("windows.info", "info", { name: ["text", "Variable"], value: ["text", "Value"] }),
  without: ["PID"],
};

export function pluginNamed(name: string): Plugin {
  return PLUGINS.find((known) => known.name === name)!;
}
