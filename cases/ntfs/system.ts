// A system drive: years of installations that the journals have forgotten, then days of work.
import { daysAgo, DOCUMENTS, newPath, PROGRAMS, word, work } from "./everyday.ts";
import { Machine, type Subject, wholeSecond } from "./machine.ts";
import type { Random } from "./random.ts";

/** A kind of folder. */
interface Place {
  folder(random: Random): string;
  extensions: string[];
  /** The most files that arrive together. */
  batch: number;
  /** Whether its files come from a package, with the package's times. */
  installed: boolean;
}

const COMPONENTS = [...PROGRAMS, "dll", "dll", "mui", "manifest", "cat", "inf", "xml"];
const PLACES: Place[] = [
  {
    folder: (r) => `Windows/WinSxS/amd64_${word(r)}-${word(r)}_10.0.19041_none_${r.hex(16)}`,
    extensions: COMPONENTS,
    batch: 8,
    installed: true,
  },
  {
    folder: (r) => `Windows/${r.pick(["System32", "SysWOW64"])}/${word(r)}`,
    extensions: COMPONENTS,
    batch: 16,
    installed: true,
  },
  {
    folder: (r) => `Program Files/${word(r)} ${r.between(1, 9)}/${word(r)}`,
    extensions: [...COMPONENTS, "png", "json"],
    batch: 40,
    installed: true,
  },
  {
    folder: (r) =>
      `${home(r)}/source/${word(r)}/node_modules/${word(r)}/${r.pick(["lib", "dist"])}`,
    extensions: ["js", "json", "md", "map", "ts"],
    batch: 30,
    installed: false,
  },
  {
    folder: (r) => `${home(r)}/AppData/Local/${word(r)}/Cache/${r.hex(1)}`,
    extensions: ["dat", "tmp", "log", "db"],
    batch: 30,
    installed: false,
  },
  {
    folder: (r) => `${home(r)}/Documents/${word(r)}/${r.between(2019, 2024)}`,
    extensions: DOCUMENTS,
    batch: 12,
    installed: false,
  },
];

const USERS = ["ana", "bela", "chen", "dmitri"];
const MEBIBYTE = 2 ** 20;

/**
 * A volume of about `records` MFT records. For each million it has 32 MiB of `$J` and a full
 * `$LogFile` of 64 MiB. The first of `stomped` is in `$J` alone, and the rest are in both journals.
 */
export function systemVolume(records = 1_000_000): { pc: Machine; stomped: Subject[] } {
  const scale = records / 1_000_000;
  const pc = new Machine({
    seed: 1,
    start: "2021-02-08T10:15:00Z",
    logSize: Math.ceil(64 * scale) * MEBIBYTE,
    shortNames: true,
  });
  pc.longAgo(() => fill(pc, records));
  const stomped = [0.4, 0.9, 0.94, 0.98].map((share) => {
    workUntil(pc, share * scale * 32 * MEBIBYTE);
    const { path } = pc.create(newPath(pc, "Windows/Temp", PROGRAMS), 48_000);
    const time = wholeSecond(daysAgo(pc, 400, 900));
    return pc.wait(75).setTimes(path, { created: time, modified: time, accessed: time });
  });
  workUntil(pc, scale * 32 * MEBIBYTE);
  return { pc, stomped };
}

/** Some files end up deleted, which leaves entries for later work to use. */
function fill(pc: Machine, records: number): void {
  const { random, driver } = pc;
  const doomed: string[] = [];
  while (driver.storage.files.length < records) {
    const place = random.pick(PLACES);
    const folder = place.folder(random);
    const built = daysAgo(pc, 20, 1200);
    const count = random.between(1, place.batch);
    const packed = count > 5 && random.chance(0.3) ? wholeSecond(built) : built;
    pc.wait(random.next() * 2000);
    for (let left = count; left > 0; left--) {
      const path = newPath(pc, folder, place.extensions);
      const size = random.between(1, random.pick([400, 4000, 4000, 9000]));
      if (place.installed) pc.copyIn(path, size, { created: packed, modified: packed });
      else pc.create(path, size);
      if (!place.installed && random.chance(0.08)) doomed.push(path);
    }
  }
  for (const path of doomed) pc.delete(path);
}

function workUntil(pc: Machine, journalLength: number): void {
  const { random, driver } = pc;
  while (driver.journal!.length < journalLength) {
    work(pc, `${home(random)}/Documents/${word(random)}`, random.between(10, 60), 8);
    if (!random.chance(0.05)) continue;
    const names = Array.from(
      { length: 12 },
      (_, i) => `${word(random)}${i}.${random.pick(PROGRAMS)}`,
    );
    const files = Object.fromEntries(names.map((name) => [name, random.between(2000, 9000)]));
    pc.extract(`Program Files/Updates/${random.hex(8)}`, files, daysAgo(pc, 5, 90));
  }
}

function home(random: Random): string {
  return `Users/${random.pick(USERS)}`;
}
