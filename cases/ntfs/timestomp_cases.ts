// Ways of forging times, and the innocent causes that look like them, each built from a seed.
import { fromUnixMilliseconds, TICKS_PER_SECOND } from "../../src/formats/time.ts";
import { DAY, daysAgo, DOCUMENTS, newPath, PROGRAMS, word, work } from "./everyday.ts";
import { Machine, type NewTimes, type Subject, wholeSecond } from "./machine.ts";
import { Random } from "./random.ts";

export interface Story {
  /** The least verdict that its subjects deserve, or `innocent` where none may be a lead. */
  expect: "confirmed" | "provisional" | "anomaly" | "innocent";
  /** `path` is a free name for a program, in a folder that exists. */
  tell(pc: Machine, path: string): Subject[];
}

export const STORIES = {
  "rewritten in place": {
    expect: "confirmed",
    tell: (pc, path) => [drop(pc, path).setTimes(path, three(roundPast(pc)))],
  },
  "rewritten with a fraction": {
    expect: "provisional",
    tell: (pc, path) => [drop(pc, path).setTimes(path, three(past(pc)))],
  },
  "rewritten, then used": {
    expect: "confirmed",
    tell(pc, path) {
      drop(pc, path).setTimes(path, three(roundPast(pc)));
      later(pc).write(path, size(pc));
      later(pc).open(path);
      return [later(pc).rename(path, beside(pc, path))];
    },
  },
  "rewritten, then deleted": {
    expect: "provisional",
    tell(pc, path) {
      drop(pc, path).setTimes(path, three(roundPast(pc)));
      return [later(pc).delete(path)];
    },
  },
  "rewritten before the log begins": {
    expect: "provisional",
    tell(pc, path) {
      const subject = drop(pc, path).setTimes(path, three(roundPast(pc)));
      const { log } = pc.driver;
      for (const until = log.wraps + 2; log.wraps < until;) work(pc, "Users/Public", 20);
      return [subject];
    },
  },
  "cloned from another file": {
    expect: "provisional",
    tell(pc, path) {
      const { created, modified, accessed } = pc.times(DONOR);
      return [drop(pc, path).setTimes(path, { created, modified, accessed })];
    },
  },
  "cloned while being created": {
    expect: "anomaly",
    tell(pc, path) {
      const { created, modified, accessed } = pc.times(DONOR);
      return [pc.copyIn(path, size(pc), { created, modified, accessed })];
    },
  },
  "entry-changed set as well": {
    expect: "confirmed",
    tell: (pc, path) => [drop(pc, path).setTimes(path, four(roundPast(pc)))],
  },
  "set, rename, set": {
    expect: "confirmed",
    tell(pc, path) {
      const [times, final] = [four(roundPast(pc)), beside(pc, path)];
      drop(pc, path).setTimes(path, times);
      pc.rename(path, final);
      return [pc.setTimes(final, times)];
    },
  },
  "set forward": {
    expect: "provisional",
    tell: (pc, path) => [drop(pc, path).setTimes(path, three(wholeSecond(daysAgo(pc, -900, -30))))],
  },
  "dropped and stomped within a second": {
    expect: "provisional",
    tell(pc, path) {
      pc.create(path, size(pc));
      return [pc.wait(pc.random.next() * 0.9).setTimes(path, three(roundPast(pc)))];
    },
  },
  "a folder rewritten": {
    expect: "provisional",
    tell(pc, path) {
      pc.makeFolder(path);
      return [later(pc).setTimes(path, three(roundPast(pc)))];
    },
  },
  "many rewritten in a burst": {
    expect: "provisional",
    tell(pc, path) {
      const time = roundPast(pc);
      const files = several(pc, () => pc.create(beside(pc, path), size(pc)));
      later(pc);
      return files.map((file) => pc.setTimes(file.path, three(time)));
    },
  },
  "rewritten after an installation": {
    expect: "confirmed",
    tell(pc, path) {
      const { path: victim } = pc.random.pick(install(pc, path));
      return [later(pc).setTimes(victim, three(wholeSecond(daysAgo(pc, 3000, 4000))))];
    },
  },
  "edited off line": {
    expect: "provisional",
    tell: (pc, path) => [drop(pc, path).editOffline(path, four(past(pc)))],
  },
  "arrived already stomped": {
    expect: "anomaly",
    tell: (pc, path) => [pc.copyIn(path, size(pc), three(roundPast(pc)))],
  },
  "copy": {
    expect: "innocent",
    tell: (pc, path) => [pc.copy(DONOR, path)],
  },
  "move between volumes": {
    expect: "innocent",
    tell: (pc, path) => [pc.copyIn(path, size(pc), four(past(pc)))],
  },
  "extraction": { expect: "innocent", tell: install },
  "installer that sets and renames": {
    expect: "innocent",
    tell(pc, path) {
      const times = three(roundPast(pc));
      return several(pc, () => {
        const staged = beside(pc, path, ["tmp"]);
        pc.copyIn(staged, size(pc), times);
        pc.setTimes(staged, times);
        return pc.rename(staged, beside(pc, path));
      });
    },
  },
  "safe save": {
    expect: "innocent",
    tell(pc, path) {
      const document = beside(pc, path, DOCUMENTS);
      return [drop(pc, document).safeSave(document, size(pc))];
    },
  },
  "tunnelling at creation": {
    expect: "innocent",
    tell(pc, path) {
      drop(pc, path).delete(path);
      return [pc.wait(pc.random.next() * 10).create(path, size(pc))];
    },
  },
  "tunnelling at a rename": {
    expect: "innocent",
    tell(pc, path) {
      const staged = beside(pc, path, ["tmp"]);
      drop(pc, path).create(staged, size(pc));
      pc.delete(path);
      return [pc.rename(staged, path)];
    },
  },
  "cloud sync": {
    expect: "innocent",
    tell(pc, path) {
      const document = beside(pc, path, DOCUMENTS);
      return [drop(pc, document).cloudSync(document, past(pc))];
    },
  },
  "clock step": {
    expect: "innocent",
    tell(pc, path) {
      const files = several(pc, () => pc.create(beside(pc, path, DOCUMENTS), size(pc)));
      pc.setClock(pc.now - BigInt(pc.random.between(3600, 30 * DAY)) * TICKS_PER_SECOND);
      return files.map((file) => pc.wait(pc.random.next() * 20).write(file.path, size(pc)));
    },
  },
} satisfies Record<string, Story>;

export type StoryName = keyof typeof STORIES;

export interface TimestompCase {
  pc: Machine;
  expect: Story["expect"];
  /** The files that the story is about. No other file is a lead. */
  subjects: Subject[];
}

const DONOR = "Windows/System32/kernel32.dll";
const LOG = "Windows/Logs/CBS/CBS.log";
const FOLDERS = ["Windows/System32", "Windows/Temp", "ProgramData", "Users/Public/Downloads"];

/** One story in the middle of a day's ordinary work. */
export function timestompCase(name: StoryName, seed: number): TimestompCase {
  const { expect, tell }: Story = STORIES[name];
  const pc = variedMachine(seed);
  const home = `Users/${word(pc.random)}`;
  work(pc, `${home}/Documents`, pc.random.between(5, 15));
  const folder = pc.random.pick([...FOLDERS, `${home}/AppData/Local/Temp`]);
  pc.makeFolder(folder);
  const subjects = tell(later(pc), newPath(pc, folder, PROGRAMS));
  // Writes take no entry, so a deleted subject keeps its own.
  for (let i = 0; i < 3; i++) later(pc).write(LOG, size(pc));
  return { pc, expect, subjects };
}

/** A machine installed months ago, whose dates, geometry and journal formats vary with the seed. */
export function variedMachine(seed: number): Machine {
  const random = new Random(~seed);
  const pc = new Machine({
    seed,
    start: fromUnixMilliseconds(Date.UTC(random.between(2012, 2025), 0, random.between(1, 365))),
    clusterSize: random.pick([512, 1024, 2048, 4096, 4096, 8192, 65536]),
    recordSize: random.pick([1024, 1024, 4096] as const),
    logSize: random.pick([1, 2]) * 2 ** 20,
    logVersion: random.pick(["1.1", "2.0"] as const),
    shortNames: random.chance(0.5),
    firstUsn: random.pick([0, random.between(1, 64) * 65536]),
  });
  pc.longAgo(() => {
    pc.wait(random.between(60, DAY)).create(DONOR, 70_000);
    pc.wait(random.between(60, DAY)).create(LOG, 100);
  });
  return pc.wait(random.between(60 * DAY, 400 * DAY));
}

/** Creates a file, and lets time pass. */
function drop(pc: Machine, path: string): Machine {
  pc.create(path, size(pc));
  return later(pc);
}

function install(pc: Machine, path: string): Subject[] {
  const times = three(roundPast(pc));
  return several(pc, () => pc.copyIn(beside(pc, path), size(pc), times));
}

function later(pc: Machine): Machine {
  return pc.wait(pc.random.between(70, 900));
}

function several(pc: Machine, make: () => Subject): Subject[] {
  return Array.from({ length: pc.random.between(6, 12) }, make);
}

function beside(pc: Machine, path: string, extensions = PROGRAMS): string {
  return newPath(pc, path.slice(0, path.lastIndexOf("/")), extensions);
}

function size(pc: Machine): number {
  return pc.random.between(100, 60_000);
}

function past(pc: Machine): bigint {
  return daysAgo(pc, 30, 2500);
}

function roundPast(pc: Machine): bigint {
  return wholeSecond(past(pc));
}

/** What SetFileTime can set. */
function three(time: bigint): NewTimes {
  return { created: time, modified: time, accessed: time };
}

function four(time: bigint): NewTimes {
  return { ...three(time), changed: time };
}
