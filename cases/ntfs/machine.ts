import { Buffer } from "node:buffer";
import { parseTime, TICKS_PER_SECOND } from "../../src/formats/time.ts";
import { Driver, type Format } from "./driver.ts";
import { DATA, type File, pathOf, streamOf, type Times } from "./file.ts";
import { REASON } from "./journal.ts";
import { Random } from "./random.ts";

/** ISO 8601 with a zone, or a FILETIME. */
export type Time = string | bigint;
export type NewTimes = Partial<Record<keyof Times, Time>>;
/** Bytes, text as UTF-8, or a number of zero bytes. */
export type Content = Uint8Array | string | number;

/** A file, as a finding names it. */
export interface Subject {
  path: string;
  entry: number;
  sequence: number;
}

export interface MachineOptions extends Partial<Format> {
  seed: number;
  /** When the volume is formatted. */
  start: Time;
  /** Where `$J` starts, a multiple of 65,536; or null for a volume with no USN journal. */
  firstUsn?: number | null;
}

const DEFAULT_FORMAT: Format = {
  clusterSize: 4096,
  recordSize: 1024,
  logSize: 2 ** 21,
  logVersion: "2.0",
  shortNames: false,
};
const CLOUD_TAG = 0x9000601a;

/**
 * What happens on one NTFS volume of a Windows machine. Paths take either slash, missing folders are
 * made, and each action takes a few milliseconds of the machine's clock.
 *
 * ```ts
 * const pc = new Machine({ seed: 1, start: "2024-03-01T09:00:00Z" });
 * pc.create("Users/ana/tool.exe", "MZ");
 * pc.wait(48).setTimes("Users/ana/tool.exe", { created: "2019-12-07T09:14:00Z" });
 * ```
 */
export class Machine {
  readonly random: Random;
  readonly driver: Driver;
  readonly serial: Uint8Array;

  constructor({ seed, start, firstUsn = 0, ...format }: MachineOptions) {
    this.random = new Random(seed);
    this.serial = this.random.bytes(8);
    this.driver = new Driver({ ...DEFAULT_FORMAT, ...format }, filetime(start) + this.#ticks());
    if (firstUsn !== null) this.driver.createJournal(firstUsn);
  }

  get now(): bigint {
    return this.driver.now;
  }

  /** Goes on to a later time. */
  at(time: Time): this {
    if (filetime(time) < this.now) throw new RangeError(`${time} has passed. Use setClock().`);
    return this.setClock(time);
  }

  wait(seconds: number): this {
    return this.at(this.now + BigInt(Math.round(seconds * Number(TICKS_PER_SECOND))));
  }

  /** Steps the clock, forwards or back. */
  setClock(time: Time): this {
    this.driver.now = filetime(time);
    return this;
  }

  /** Does things that both journals have since forgotten. */
  longAgo<T>(actions: () => T): T {
    this.driver.recording = false;
    const result = actions();
    this.driver.recording = true;
    return result;
  }

  subject(path: string): Subject {
    return subjectOf(this.#find(path));
  }

  times(path: string): Times {
    return this.#find(path).times;
  }

  exists(path: string): boolean {
    return this.#walk(partsOf(path), false) !== undefined;
  }

  makeFolder(path: string): Subject {
    return subjectOf(this.#walk(partsOf(path), true)!);
  }

  create(path: string, content: Content = 0): Subject {
    return this.#close(this.#create(path, content));
  }

  /** Writes over a file. `file.txt:name` is an alternate stream. */
  write(path: string, content: Content): Subject {
    const [name, stream = ""] = path.split(":");
    const file = this.#open(name);
    this.driver.write(file, stream, bytesOf(content));
    return this.#close(file);
  }

  /** Reads a file, which moves its access time and makes no `$J` record. */
  open(path: string): void {
    this.driver.update(this.#open(path), { accessed: this.now });
  }

  /** A file from elsewhere, whose times are set before its creating open is closed. */
  copyIn(path: string, content: Content, times: NewTimes): Subject {
    const file = this.#create(path, content);
    this.driver.setBasicInformation(file, filetimes(times));
    return this.#close(file);
  }

  /** A copy keeps the modified and entry-changed times of its source. */
  copy(from: string, to: string): Subject {
    const source = this.#find(from);
    const { modified, changed } = source.times;
    return this.copyIn(to, streamOf(source, DATA)!.content, { modified, changed });
  }

  /** Unpacks an archive, whose times are whole seconds, as an installer does. */
  extract(folder: string, files: Record<string, Content>, packed: Time): Subject[] {
    const time = wholeSecond(filetime(packed));
    return Object.entries(files).map(([name, content]) =>
      this.copyIn(`${folder}/${name}`, content, { created: time, modified: time, accessed: time })
    );
  }

  rename(from: string, to: string): Subject {
    const file = this.#open(from);
    this.driver.rename(file, ...this.#vacancy(to));
    return this.#close(file);
  }

  delete(path: string): Subject {
    const file = this.#open(path);
    const subject = subjectOf(file);
    if (file.index?.files.size) throw new RangeError(`${path} is not empty`);
    this.driver.delete(file);
    return subject;
  }

  /** Saves as Word does: a new file takes the old one's created time, and then its name. */
  safeSave(path: string, content: Content): Subject {
    const old = this.#find(path);
    const { driver } = this;
    const [folder, name] = [old.parent!, old.name];
    const number = this.random.between(1000, 9999);
    const file = this.#create(`${pathOf(folder)}/~WRD${number}.tmp`, content);
    this.#close(file);
    driver.setBasicInformation(file, { created: old.times.created });
    driver.note(file, REASON.SECURITY_CHANGE);
    this.#pause();
    driver.rename(old, folder, `~WRL${number}.tmp`);
    driver.rename(file, folder, name);
    this.#close(old);
    this.#close(file);
    driver.delete(old);
    return subjectOf(file);
  }

  /**
   * Opens a file only to set times. SetFileTime takes created, modified and accessed; giving
   * `changed` too is NtSetInformationFile, which can add `FILE_ATTRIBUTE_*` as well.
   */
  setTimes(path: string, times: NewTimes, attributes = 0): Subject {
    const file = this.#open(path);
    this.driver.setBasicInformation(file, filetimes(times), attributes);
    return this.#close(file);
  }

  /** Changes `$STANDARD_INFORMATION` in a hex editor: nothing else learns of it. */
  editOffline(path: string, times: NewTimes): Subject {
    const file = this.#find(path);
    file.times = { ...file.times, ...filetimes(times) };
    return subjectOf(file);
  }

  /** A sync client makes the file a placeholder, and gives it the server's modified time. */
  cloudSync(path: string, modified: Time): Subject {
    const file = this.#open(path);
    this.driver.setReparseTag(file, CLOUD_TAG);
    this.#close(file);
    return this.setTimes(path, { modified: wholeSecond(filetime(modified)) });
  }

  /** As SDelete: overwrites, moves to the root under names from AAA.AAA to ZZZ.ZZZ, and deletes. */
  secureDelete(path: string): Subject {
    const file = this.#find(path);
    const { content } = streamOf(file, DATA)!;
    const subject = this.write(path, typeof content === "number" ? content : content.length);
    let current = path;
    for (const letter of "ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
      const shape = subject.path.slice(1).replaceAll("\\", "_");
      current = this.rename(current, shape.replace(/[^.]/g, letter)).path;
    }
    this.delete(current);
    return subject;
  }

  deleteJournal(): void {
    this.#pause();
    this.driver.deleteJournal();
  }

  createJournal(): void {
    this.#pause();
    this.driver.createJournal(0);
  }

  #create(path: string, content: Content): File {
    const file = this.driver.create(...this.#vacancy(path), false);
    this.#pause();
    if (content) this.driver.write(file, "", bytesOf(content));
    return file;
  }

  #open(path: string): File {
    this.#pause();
    return this.#find(path);
  }

  #close(file: File): Subject {
    this.driver.close(file);
    this.#pause();
    return subjectOf(file);
  }

  #find(path: string): File {
    const file = this.#walk(partsOf(path), false);
    if (!file) throw new RangeError(`${path} does not exist`);
    return file;
  }

  /** The folder and name for a new file. */
  #vacancy(path: string): [File, string] {
    const parts = partsOf(path);
    const name = parts.pop()!;
    const folder = this.#walk(parts, true)!;
    if (folder.index!.files.has(name.toUpperCase())) throw new RangeError(`${path} exists`);
    this.#pause();
    return [folder, name];
  }

  #walk(parts: string[], make: boolean): File | undefined {
    let file = this.driver.storage.system(".");
    for (const name of parts) {
      let next = file.index?.files.get(name.toUpperCase());
      if (!next && !make) return;
      if (!next) this.#close(next = this.driver.create(file, name, true));
      file = next;
    }
    return file;
  }

  #pause(): void {
    this.driver.now += this.#ticks();
  }

  #ticks(): bigint {
    return BigInt(this.random.between(1_001, 19_999));
  }
}

export function wholeSecond(time: bigint): bigint {
  return time - time % TICKS_PER_SECOND;
}

function filetime(time: Time): bigint {
  return typeof time === "string" ? parseTime(time) : time;
}

function filetimes(times: NewTimes): Partial<Times> {
  return Object.fromEntries(Object.entries(times).map(([field, time]) => [field, filetime(time)]));
}

function bytesOf(content: Content): Uint8Array | number {
  return typeof content === "string" ? Buffer.from(content) : content;
}

function partsOf(path: string): string[] {
  return path.split(/[\\/]/).filter(Boolean);
}

function subjectOf(file: File): Subject {
  return { path: pathOf(file), entry: file.entry, sequence: file.sequence };
}
