// The memory of a Windows machine, as Volatility 3 prints it with `-r json`.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { baseName } from "../../src/formats/text.ts";

export interface ProcessSpec {
  pid: number;
  parent: number;
  /** From the root of C:, or a bare name for the kernel's own. */
  path: string;
  time: string;
  args?: string;
  exit?: string;
  /** Taken out of the kernel's list, or dropped from it at its exit. */
  unlisted?: boolean;
  /** Paths of the libraries that it loaded, beside ntdll. */
  modules?: string[];
  /** Executable regions, by address: their first bytes in hex. */
  regions?: Record<number, string>;
  sockets?: { address: string; port: number }[];
}

type Row = Record<string, unknown>;

export const PIDS = { services: 628, svchost: 764, explorer: 3656 };
const SYSTEM32 = "\\Windows\\System32";

/** What runs once a user has logged on. The parents of csrss, wininit and explorer are gone. */
export function booted(time: string): ProcessSpec[] {
  const tree: [pid: number, parent: number, path: string][] = [
    [4, 0, "System"],
    [300, 4, `${SYSTEM32}\\smss.exe`],
    [416, 404, `${SYSTEM32}\\csrss.exe`],
    [492, 404, `${SYSTEM32}\\wininit.exe`],
    [588, 484, `${SYSTEM32}\\winlogon.exe`],
    [PIDS.services, 492, `${SYSTEM32}\\services.exe`],
    [636, 492, `${SYSTEM32}\\lsass.exe`],
    [PIDS.svchost, PIDS.services, `${SYSTEM32}\\svchost.exe`],
    [PIDS.explorer, 3616, "\\Windows\\explorer.exe"],
  ];
  return tree.map(([pid, parent, path], index) => (
    { pid, parent, path, time: new Date(Date.parse(time) + index * 1000).toISOString() }
  ));
}

/** The rows of each plugin. */
export function pluginRows(processes: ProcessSpec[]): Record<string, Row[]> {
  const listed = processes.filter(({ unlisted }) => !unlisted);
  const running = listed.filter(({ exit }) => !exit);
  return {
    pslist: listed.map(structure),
    psscan: processes.toReversed().map(structure),
    cmdline: running.map((one) => ({
      ...owner(one),
      Args: `C:${one.path} ${one.args ?? ""}`.trim(),
    })),
    dlllist: running.filter(({ path }) => path.includes("\\")).flatMap(modules),
    malfind: running.flatMap(regions),
    netscan: processes.flatMap(sockets),
  };
}

/** A plugin that has no rows is left out. */
export function writeMemory(folder: string, processes: ProcessSpec[]): void {
  mkdirSync(folder, { recursive: true });
  for (const [plugin, rows] of Object.entries(pluginRows(processes))) {
    const json = JSON.stringify(rows.map((row) => ({ ...row, __children: [] })), null, 2);
    if (rows.length > 0) writeFileSync(join(folder, `windows.${plugin}.json`), `\n${json}\n`);
  }
}

function stamp(time?: string): string | null {
  return time ? `${time.slice(0, 19)}+00:00` : null;
}

function owner({ pid, path }: ProcessSpec): { PID: number; Process: string } {
  return { PID: pid, Process: baseName(path).slice(0, 14) };
}

function structure(one: ProcessSpec): Row {
  return {
    PID: one.pid,
    PPID: one.parent,
    ImageFileName: owner(one).Process,
    "Offset(V)": 0xc90c03000080 + one.pid * 0x1000,
    Threads: one.exit ? 0 : 4,
    Handles: null,
    SessionId: 1,
    Wow64: false,
    CreateTime: stamp(one.time),
    ExitTime: stamp(one.exit),
    "File output": "Disabled",
  };
}

function modules(one: ProcessSpec): Row[] {
  return [one.path, `${SYSTEM32}\\ntdll.dll`, ...one.modules ?? []].map((path, index) => ({
    ...owner(one),
    Base: 0x7ff700000000 + index * 0x1000000,
    Size: 0x20000,
    Name: baseName(path),
    Path: `C:${path}`,
    LoadTime: stamp(one.time),
    "File output": "Disabled",
  }));
}

function regions(one: ProcessSpec): Row[] {
  return Object.entries(one.regions ?? {}).map(([start, head]) => ({
    ...owner(one),
    "Start VPN": Number(start),
    "End VPN": Number(start) + 0xffff,
    Tag: "VadS",
    Protection: "PAGE_EXECUTE_READWRITE",
    CommitCharge: 16,
    PrivateMemory: 1,
    "File output": "Disabled",
    Notes: null,
    Hexdump: head.padEnd(128, "0").replace(/..(?!$)/g, "$& "),
    Disasm: "",
  }));
}

function sockets(one: ProcessSpec): Row[] {
  return (one.sockets ?? []).map(({ address, port }, index) => ({
    Offset: 0xc90c08000010 + one.pid * 0x100 + index * 16,
    Proto: "TCPv4",
    LocalAddr: "10.0.0.15",
    LocalPort: 49712 + index,
    ForeignAddr: address,
    ForeignPort: port,
    State: one.exit ? "CLOSED" : "ESTABLISHED",
    PID: one.pid,
    Owner: owner(one).Process,
    Created: stamp(one.time),
  }));
}
