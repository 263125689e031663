// A Windows machine whose every act leaves what it would on a real one, collected as KAPE does.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatTime } from "../../src/formats/time.ts";
import { type Process, processCreated, sysmonProcess } from "../evtx/events.ts";
import { type CaseEvent, writeLogs } from "../evtx/writer.ts";
import { Machine } from "../ntfs/machine.ts";
import { writeStreams } from "../ntfs/write.ts";
import type { KeySpec } from "../windows/hive.ts";
import { type LinkSpec, writeLink } from "../windows/lnk.ts";
import { type PrefetchSpec, writePrefetch } from "../windows/prefetch.ts";
import {
  amcacheFile,
  amcacheHive,
  bam,
  shimcache,
  systemHive,
  userHive,
} from "../windows/registry.ts";
import { type TaskSpec, writeTask } from "../windows/task.ts";
import type { Label, Scenario } from "./scenario.ts";

export const HOME = "\\Users\\ana";
export const SYSTEM32 = "\\Windows\\System32";
export const POWERSHELL = `${SYSTEM32}\\WindowsPowerShell\\v1.0\\powershell.exe`;

/** What the machine records, and the collection holds. */
export type Artifact = "mft" | "journals" | "prefetch" | "bam" | "security" | "sysmon";
const EVERYTHING: Artifact[] = ["mft", "journals", "prefetch", "bam", "security", "sysmon"];
const EVERYDAY = ["svchost", "dllhost", "conhost", "taskhostw", "notepad"].map((name) =>
  `${SYSTEM32}\\${name}.exe`
);

export interface Setup {
  without?: Artifact[];
  start?: string;
}

/** Paths start at the root of C:. */
export class Workstation {
  readonly disk: Machine;
  readonly events: CaseEvent[] = [];
  /** Keys for the SYSTEM hive, ana's hive and Amcache. */
  readonly system: KeySpec[] = [];
  readonly user: KeySpec[] = [];
  readonly amcache: KeySpec[] = [];
  readonly #has: Set<Artifact>;
  readonly #prefetch = new Map<string, PrefetchSpec>();
  readonly #shimcache: { path: string; modified: string }[] = [];
  readonly #files = new Map<string, Uint8Array>();

  constructor(seed: number, { without = [], start = "2024-03-12T08:00:00Z" }: Setup = {}) {
    this.#has = new Set(EVERYTHING.filter((artifact) => !without.includes(artifact)));
    this.disk = new Machine({ seed, start, logSize: 448 * 1024 });
    this.disk.longAgo(() => [...EVERYDAY, POWERSHELL].forEach((path) => this.drop(path)));
    for (const path of EVERYDAY) this.run(path);
    this.wait(600);
  }

  get now(): string {
    return formatTime(this.disk.now);
  }

  /** At least this long, and up to a tenth more. */
  wait(seconds: number): this {
    this.disk.wait(seconds * (1 + this.disk.random.next() / 10));
    return this;
  }

  drop(path: string): this {
    this.disk.create(path, "MZ This stands in for a program, and does nothing.");
    return this.wait(5);
  }

  /** Shimcache notes a file, as it does when one is run or shown in a window. */
  notice(path: string): this {
    const modified = formatTime(this.disk.times(path).modified);
    this.#shimcache.unshift({ path: `C:${path}`, modified });
    return this;
  }

  inventory(path: string, publisher?: string): this {
    const sha1 = this.disk.random.hex(40);
    this.amcache.push(amcacheFile({ path: `C:${path}`, time: this.now, sha1, publisher }));
    return this;
  }

  run(
    path: string,
    { args, loads = [], ...how }: Partial<Process> & { args?: string; loads?: string[] } = {},
  ): this {
    const image = `C:${path}`;
    const pid = 4 * this.disk.random.between(200, 4000);
    const process = {
      time: this.now,
      image,
      pid,
      commandLine: `"${image}" ${args ?? ""}`.trim(),
      ...how,
    };
    if (this.#has.has("security")) this.events.push(processCreated(process));
    if (this.#has.has("sysmon")) this.events.push(sysmonProcess(process));
    if (this.#has.has("bam")) this.system.push(bam(image, this.now));
    const spec = this.#prefetch.getOrInsert(path, { path: image, runs: [] });
    spec.runs.push(this.now);
    spec.loaded = loads;
    if (this.#has.has("prefetch")) this.#save(this.prefetchOf(path), writePrefetch(spec).bytes);
    return this.notice(path).wait(20);
  }

  prefetchOf(path: string): string {
    return `\\Windows\\Prefetch\\${writePrefetch(this.#prefetch.get(path)!).name}`;
  }

  /** ana opens a document, on any drive or share. */
  open(link: LinkSpec): this {
    const name = link.path.replace(/\W+/g, "_");
    this.#save(
      `${HOME}\\AppData\\Roaming\\Microsoft\\Windows\\Recent\\${name}.lnk`,
      writeLink(link),
    );
    return this.wait(20);
  }

  schedule(task: TaskSpec): this {
    this.#save(`${SYSTEM32}\\Tasks${task.uri}`, writeTask(task));
    return this.wait(5);
  }

  /** The file stays on the volume, and the collection misses it. */
  overlook(path: string): this {
    this.#files.delete(path);
    return this;
  }

  delete(path: string): this {
    this.disk.delete(path);
    return this.overlook(path).wait(5);
  }

  collect(folder: string): void {
    this.wait(1800).run(EVERYDAY[0]);
    const drive = join(folder, "C");
    const files = new Map([
      ...this.#files,
      [`${SYSTEM32}\\config\\SYSTEM`, systemHive([...this.system, shimcache(this.#shimcache)])],
      [`${HOME}\\NTUSER.DAT`, userHive("ana", this.user)],
      ["\\Windows\\AppCompat\\Programs\\Amcache.hve", amcacheHive(this.amcache)],
    ]);
    for (const [name, log] of writeLogs(this.events)) {
      files.set(`${SYSTEM32}\\winevt\\Logs\\${name}`, log);
    }
    for (const [path, bytes] of files) {
      const target = join(drive, ...path.split("\\"));
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, bytes);
    }
    if (!this.#has.has("mft")) return;
    writeStreams(this.disk, drive);
    if (this.#has.has("journals")) return;
    for (const name of ["$LogFile", "$Extend"]) {
      Deno.removeSync(join(drive, name), { recursive: true });
    }
  }

  #save(path: string, bytes: Uint8Array): void {
    if (this.disk.exists(path)) this.disk.write(path, bytes.length);
    else this.disk.create(path, bytes.length);
    this.#files.set(path, bytes);
  }
}

/** A scenario on one workstation, whose twin is on one set up alike. */
export function onWorkstation(
  { name, floor, write, twin, ...setup }: Pick<Scenario, "name" | "floor"> & Setup & {
    write(pc: Workstation): Label[];
    twin(pc: Workstation): void;
  },
): Scenario {
  const staged =
    <T>(act: (pc: Workstation) => T) => ({ folder, seed }: { folder: string; seed: number }): T => {
      const pc = new Workstation(seed, setup);
      const result = act(pc);
      pc.collect(folder);
      return result;
    };
  return { name, floor, write: staged(write), twin: staged(twin) };
}

export function label(verdict: Label["verdict"], kind: string, path: string): Label {
  return { kind, subject: { path }, verdict };
}
