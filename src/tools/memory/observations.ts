import type { Cells, System } from "../../formats/volatility/plugins.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

/** What each observation of a process has. */
interface Owned {
  /** The image, or the set of saved outputs, within which a pid means one process. */
  snapshot: string;
  pid: number;
  /** As the kernel keeps it: cut to 14 or 15 letters. */
  name: string;
  /** Its program's path or, where memory does not give that, its name. */
  path: string;
}

interface ProcessFields extends Owned {
  system: System;
  parent_pid: number | null;
  /** The process that had that pid when this one started, if memory still holds it. */
  parent: { name: string; path: string; time: string | null } | null;
  time: string | null;
  exit_time: string | null;
  /** `earlier-boot` is a structure that outlived a restart. */
  state: "running" | "exited" | "earlier-boot";
  threads: number | null;
  command_line: string | null;
  /** Whether the kernel's list has it. Null without a list that can be trusted to be whole. */
  listed: boolean | null;
  /** The plugins that saw it. */
  plugins: string[];
}

export const process: ObservationType<ProcessFields> = defineObservation("process");

interface RegionFields extends Owned {
  start: string;
  end: string;
  protection: string | null;
  /** On Linux, the file that it maps. */
  mapped?: string;
  /** Its first bytes, in hex. */
  head: string;
  /** When its process started. */
  started: string | null;
}

/** Executable memory that no file backs, or that was written to. */
export const region: ObservationType<RegionFields> = defineObservation("memory-region");

interface ModuleFields extends Omit<Owned, "path"> {
  path: string | null;
  base: string | null;
  size: number | null;
  time: string | null;
}

export const loadedModule: ObservationType<ModuleFields> = defineObservation("module");

interface CommandFields extends Owned {
  command: string;
  /** A line that the shell read from its history file has the time at which the shell started. */
  time: string | null;
}

export const shellCommand: ObservationType<CommandFields> = defineObservation("shell-command");

export const pluginRow: ObservationType<{ plugin: string; cells: Cells }> = defineObservation(
  "plugin-row",
);
