// Joins what each plugin says of a process into one observation.
import { secondsBetween } from "../../formats/time.ts";
import type { Row } from "../../formats/volatility/output.ts";
import type { Plugin } from "../../formats/volatility/plugins.ts";
import type { Citation, Observed } from "../observation.ts";
import { process } from "./observations.ts";

export type Process = Observed<typeof process>;

/** A plugin's row, with where it is from. */
export interface Sighting extends Row {
  plugin: Plugin;
  citation: Citation;
}

/** Registry and Secure System are stamped some seconds before System is. */
const BOOT_SECONDS = 120;
/** More processes than this do not start while memory is being copied. */
const MAX_NEWCOMERS = 3;
/** What older versions print in place of a command line. */
const UNREAD = /^(Required memory at |Process \d+: Required memory)/;

export class Processes {
  readonly all: Process[] = [];
  /** Why a scan could not be compared with the list. */
  readonly problem?: string;
  readonly #byPid = new Map<number, Process[]>();

  constructor(readonly snapshot: string, sightings: Sighting[], isListWhole: boolean) {
    const giving = (what: Plugin["gives"]): Sighting[] =>
      sightings.filter(({ plugin }) => plugin.gives === what);
    for (const row of [...giving("list"), ...giving("scan")].filter(isProcess)) {
      this.#note(this.#same(row) ?? this.#add(row), row);
    }
    this.#markEarlierBoots();
    for (const row of giving("commands").filter(isProcess)) {
      this.#note(this.owner(row) ?? this.#add(row), row);
    }
    // A process's own program is the first module that it loads.
    for (const [first] of Map.groupBy(giving("modules"), ({ pid }) => pid).values()) {
      const owner = this.owner(first);
      if (owner && owner.path === owner.name && /\.exe$/i.test(first.path ?? "")) {
        this.#note(owner, first);
      }
    }
    for (const child of this.all) child.parent = this.#parentOf(child);
    if (giving("list").length > 0 && giving("scan").length > 0) {
      this.problem = this.#compare(isListWhole);
    }
  }

  /** The process that a row of another plugin belongs to. Pids are used again, so more must fit. */
  owner({ pid, name, time }: Row): Process | undefined {
    const fitting = (this.#byPid.get(pid!) ?? []).filter((known) =>
      (!name || known.name === name) && known.state !== "earlier-boot"
    );
    return time && fitting.length > 1
      ? fitting.find((known) => wasAlive(known, time))
      : fitting.find(({ state }) => state === "running") ?? fitting[0];
  }

  /** Linux's scan gives no time, and a task's name changes as it runs, so there the pid decides. */
  #same(row: Sighting): Process | undefined {
    return this.#byPid.get(row.pid!)?.find((known) =>
      row.time && known.time
        ? Math.abs(secondsBetween(row.time, known.time)) < 1
        : known.name === row.name || (known.state === "running" && !hasExited(row))
    );
  }

  #add(row: Sighting): Process {
    const added = process.make("memory", [], {
      snapshot: this.snapshot,
      system: row.plugin.system,
      pid: row.pid!,
      name: row.name ?? "",
      path: row.name ?? "",
      parent_pid: row.parent_pid ?? null,
      parent: null,
      time: row.time ?? null,
      exit_time: null,
      state: hasExited(row) ? "exited" : "running",
      threads: row.threads ?? null,
      command_line: null,
      listed: row.plugin.gives === "scan" ? null : true,
      plugins: [],
    });
    this.all.push(added);
    this.#byPid.getOrInsert(added.pid, []).push(added);
    return added;
  }

  #note(known: Process, row: Sighting): void {
    // A scan also finds stale copies of a structure. If any says that it exited, it has.
    if (row.exit_time || (!known.listed && hasExited(row))) known.state = "exited";
    known.exit_time ??= row.exit_time ?? null;
    if (known.plugins.includes(row.plugin.name)) return;
    known.plugins.push(row.plugin.name);
    known.citations.push(row.citation);
    known.path = row.audited_path ?? row.path ?? known.path;
    if (row.command && !UNREAD.test(row.command)) known.command_line ??= row.command;
  }

  #markEarlierBoots(): void {
    const boots = this.all.filter(({ parent_pid, pid }) => parent_pid === 0 && pid <= 4);
    const boot = boots.find(({ listed }) => listed)?.time ??
      boots.flatMap(({ time }) => time ?? []).sort().at(-1);
    for (const known of this.all) {
      if (boot && known.time && !known.listed && secondsBetween(known.time, boot) > BOOT_SECONDS) {
        known.state = "earlier-boot";
      }
    }
  }

  #parentOf(child: Process): Process["parent"] {
    const holders = (this.#byPid.get(child.parent_pid!) ?? []).filter((holder) =>
      holder !== child && (holder.state === "earlier-boot") === (child.state === "earlier-boot") &&
      // Linux gives an orphan a new parent, so there the pid of a living one is never stale.
      (child.system === "linux"
        ? holder.state === "running" && child.state === "running"
        : child.time !== null && wasAlive(holder, child.time))
    );
    if (holders.length !== 1) return null;
    const [{ name, path, time }] = holders;
    return { name, path, time };
  }

  /** Marks what the list lacks, unless the list is so short that the fault is the list's. */
  #compare(isListWhole: boolean): string | undefined {
    const listed = this.all.filter(({ listed }) => listed);
    const agreed = listed.filter(({ plugins }) => plugins.some((name) => name.endsWith("scan")));
    const missing = this.all.filter(({ listed }) => !listed);
    const running = missing.filter(({ state }) => state === "running");
    const newest = listed.flatMap(({ time }) => time ?? []).sort().at(-1) ?? "";
    const newcomers = running.filter(({ time }) => time && time > newest);
    // A tree is not in order of time, so one that lost a whole branch shows no sign of it.
    const isTree = !listed.some(({ plugins }) => plugins.some((name) => name.endsWith("pslist")));
    const pids = new Set(listed.map(({ pid }) => pid));
    const isCut = running.length > agreed.length || newcomers.length > MAX_NEWCOMERS ||
      (isTree && running.some(({ parent_pid }) => !pids.has(parent_pid!)));
    if (running.length > 0 && (isCut || !isListWhole)) {
      return `the process list lacks ${running.length} of the scan's running processes, and may ` +
        "be cut short or of another image: give a whole pslist, to tell hidden processes";
    }
    for (const known of missing) known.listed = false;
  }
}

/** A scan also finds threads, and bytes that only resemble a process. */
function isProcess({ pid, tid, name, time, plugin }: Sighting): boolean {
  if (pid === undefined || (tid ?? pid) !== pid) return false;
  return plugin.gives !== "scan" ||
    (pid > 0 && /^[^\p{Cc}]+$/u.test(name ?? "") && (plugin.system === "linux" || !!time));
}

function hasExited({ exit_time, threads, state }: Row): boolean {
  return exit_time !== undefined || threads === 0 || /^EXIT_/.test(state ?? "");
}

function wasAlive(known: Process, time: string): boolean {
  return known.time !== null && known.time <= time && (known.exit_time ?? time) >= time;
}
