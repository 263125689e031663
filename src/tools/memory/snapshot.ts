// One moment of one machine: the same observations from an image as from its saved output.
import { canonicalAddress } from "../../formats/indicators/addresses.ts";
import type { Output } from "../../formats/volatility/output.ts";
import type { Plugin } from "../../formats/volatility/plugins.ts";
import { programOf } from "../../formats/windows_path.ts";
import type { Span } from "../../guard/coverage.ts";
import { autorun, connection, execution } from "../host_observations.ts";
import type { Observation } from "../observation.ts";
import { loadedModule, region, shellCommand } from "./observations.ts";
import { type Process, Processes, type Sighting } from "./processes.ts";

/** A plugin's output, under the id that citations give it. */
export interface CitedOutput extends Output {
  source: string;
}

/** What a memory source holds once it is read. */
export interface Memory {
  outputs: CitedOutput[];
  observations: Observation[];
}

interface Snapshot {
  observations: Observation[];
  /** Why the scan could not be compared with the list. */
  problem?: string;
}

const RUN_KEY = /\\CurrentVersion\\(Policies\\Explorer\\)?Run(Once|Services|ServicesOnce)?$/i;
const PROFILE = /\\(?:Users|Documents and Settings)\\([^\\]+)\\ntuser\.dat/i;

export function snapshotOf(id: string, outputs: CitedOutput[]): Snapshot {
  const sightings = outputs.flatMap(({ source, plugin, rows }) =>
    rows.map((row): Sighting => ({ ...row, plugin, citation: { source, ...row.place } }))
  );
  const isListWhole = outputs.some(({ plugin, problems }) =>
    plugin.gives === "list" && problems.length === 0
  );
  const processes = new Processes(id, sightings, isListWhole);
  // A socket is listed once for each thread and descriptor, and a plugin may be saved in two forms.
  const distinct = new Map<string, Observation>();
  for (const row of sightings) {
    const found = OBSERVERS[row.plugin.gives]?.(row, processes);
    if (found) distinct.getOrInsert(JSON.stringify({ ...found, citations: null }), found);
  }
  const observations = [...processes.all, ...processes.all.map(executionOf), ...distinct.values()];
  return { observations, problem: processes.problem };
}

export function spanOf(outputs: Output[]): Span {
  const times = outputs.flatMap(({ rows }) => rows.flatMap(({ time }) => time ?? [])).sort();
  return { first: times.at(0) ?? null, last: times.at(-1) ?? null };
}

function executionOf(known: Process): Observation {
  return execution.make("memory", known.citations, {
    artifact: "memory",
    path: known.path,
    time: known.time,
    command_line: known.command_line ?? undefined,
    parent: known.parent?.path,
    pid: known.pid,
    parent_pid: known.parent_pid ?? undefined,
  });
}

type Observer = (row: Sighting, processes: Processes) => Observation | undefined;

const OBSERVERS: Partial<Record<Plugin["gives"], Observer>> = {
  regions(row, processes) {
    if (!row.start || !row.end) return;
    return region.make("memory", [row.citation], {
      ...ownerOf(row, processes),
      start: row.start,
      end: row.end,
      protection: row.protection ?? null,
      mapped: /^\/(?!memfd:|dev\/zero)/.test(row.path ?? "") ? row.path : undefined,
      head: hexIn(row.hexdump ?? ""),
      started: processes.owner(row)?.time ?? null,
    });
  },

  modules: (row, processes) =>
    loadedModule.make("memory", [row.citation], {
      ...ownerOf(row, processes),
      path: row.path ?? null,
      base: row.start ?? null,
      size: row.size ? Number(row.size) : null,
      time: row.time ?? null,
    }),

  history: (row, processes) =>
    shellCommand.make("memory", [row.citation], {
      ...ownerOf(row, processes),
      command: row.command ?? "",
      time: row.time ?? null,
    }),

  sockets(row, processes) {
    if (row.family && !row.family.startsWith("AF_INET")) return;
    const port = (text?: string): number | null => Number(text) || null;
    const remote = port(row.remote_port) && canonicalAddress(row.remote_address ?? "");
    return connection.make("memory", [row.citation], {
      artifact: row.plugin.name.split(".")[1],
      time: row.time ?? null,
      protocol: (row.protocol ?? "").replace(/(?<=TCP|UDP)v[46]$/, "").toLowerCase(),
      source_address: canonicalAddress(row.local_address ?? "") ?? null,
      source_port: port(row.local_port),
      destination_address: remote || null,
      destination_port: port(row.remote_port),
      state: row.state,
      pid: row.pid,
      path: processes.owner(row)?.path ?? row.name,
    });
  },

  keys({ key = "", type = "", name = "", value, time, citation }) {
    if (!RUN_KEY.test(key) || !type.endsWith("SZ") || !value) return;
    const command = textIn(value);
    if (command === "") return;
    return autorun.make("memory", [citation], {
      mechanism: "run-key",
      location: key,
      name,
      command,
      path: programOf(command),
      time: time ?? null,
      user: PROFILE.exec(key)?.[1],
    });
  },
};

/** The bytes of a dump. Each line of a text one has sixteen or eight, and then their letters. */
function hexIn(dump: string): string {
  const lines = dump.replace(/^"/, "").trim().split("\n");
  const width = (lines[0].length < 16 * 3 - 1 ? 8 : 16) * 3 - 1;
  const bytes = lines.map((line) => lines.length > 1 ? line.trim().slice(0, width) : line).join(
    " ",
  );
  return /^([\da-f]{2}( |$))*/.exec(bytes)![0].replaceAll(" ", "");
}

/** A registry string. One that is stored with room to spare is printed as a dump. */
function textIn(value: string): string {
  if (/^"?\s*([\da-f]{2} ){4}/.test(value)) {
    return new TextDecoder("utf-16le").decode(Uint8Array.fromHex(hexIn(value))).split("\0")[0];
  }
  // Most renderers put quotes round a value, whatever quotes it has of its own.
  return /^"[^"]*[^"\s]"\s/.test(value) ? value : value.replace(/^"(.*)"$/s, "$1");
}

function ownerOf(
  row: Sighting,
  processes: Processes,
): Pick<Process, "snapshot" | "pid" | "name" | "path"> {
  const { pid = 0, name = "" } = row;
  return { snapshot: processes.snapshot, pid, name, path: processes.owner(row)?.path ?? name };
}
