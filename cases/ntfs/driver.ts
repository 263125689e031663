// What Windows' NTFS driver does for each request: to the file, to `$J` and to `$LogFile`.
import { TICKS_PER_SECOND } from "../../src/formats/time.ts";
import {
  ARCHIVE,
  DATA,
  type File,
  type Geometry,
  HIDDEN_SYSTEM,
  REPARSE_POINT,
  sizeOf,
  streamOf,
  type Times,
} from "./file.ts";
import { Journal, REASON } from "./journal.ts";
import { Layout } from "./layout.ts";
import { LogFile, type LogVersion } from "./logfile.ts";
import { duplicatedInformation, standardInformation } from "./record.ts";
import { Storage } from "./storage.ts";
import { Transactions } from "./transactions.ts";

export interface Format extends Geometry {
  logSize: number;
  logVersion: LogVersion;
  /** Whether long names also get an 8.3 name. */
  shortNames: boolean;
}

const TUNNEL_LIFE = 15n * TICKS_PER_SECOND;
const SPARSE = 0x200;
const HAS_REPARSE_POINT = 0x400;
const FITS_8_3 = /^[\w$~-]{1,8}(\.\w{1,3})?$/;

export class Driver {
  readonly storage: Storage;
  readonly log: LogFile;
  journal: Journal | null = null;
  /** While false, neither journal is written. */
  recording = true;
  readonly #transactions: Transactions;
  /** For each open file: the reasons so far, and its last USN, which reaches the disk later. */
  readonly #open = new Map<File, { reasons: number; usn: number }>();
  /** Names that were just given up, by folder and name. */
  readonly #tunnel = new Map<string, { created: bigint; left: bigint }>();

  /** `now` is what the machine's clock says. */
  constructor(readonly format: Format, public now: bigint) {
    this.storage = new Storage(format, now);
    this.log = new LogFile(format.logSize, format.logVersion);
    this.#transactions = new Transactions(this.log, this.storage.system("$MFT"), format);
  }

  get #logged(): Transactions | undefined {
    return this.recording ? this.#transactions : undefined;
  }

  create(folder: File, name: string, isFolder: boolean, attributes = isFolder ? 0 : ARCHIVE): File {
    const file = this.storage.newFile(isFolder, this.now);
    file.attributes = attributes;
    const created = this.#tunnelled(folder, name);
    if (created) file.times = file.nameTimes = file.indexTimes = { ...file.times, created };
    this.#name(file, folder, name);
    this.#logged?.initialize(file);
    this.note(file, REASON.FILE_CREATE);
    this.#touch(folder);
    return file;
  }

  /** Replaces the content of a data stream. */
  write(file: File, name: string, content: Uint8Array | number): void {
    const isNew = !streamOf(file, DATA, name);
    const stream = this.storage.stream(file, DATA, name);
    const before = sizeOf(stream);
    this.storage.store(file, stream, content);
    const after = sizeOf(stream);
    if (isNew) this.note(file, REASON.STREAM_CHANGE);
    if (name) this.note(file, REASON.NAMED_DATA_EXTEND);
    else if (after < before) this.note(file, REASON.DATA_TRUNCATION);
    else if (after > before) this.note(file, REASON.DATA_EXTEND);
    if (!name && before > 0) this.note(file, REASON.DATA_OVERWRITE);
    this.#logged?.stream(file, stream, isNew);
    this.update(file, { modified: this.now, changed: this.now, accessed: this.now });
  }

  /** Entry-changed takes the present unless it is given, which only the native API can do. */
  setBasicInformation(file: File, times: Partial<Times>, attributes = 0): void {
    if (attributes) {
      const before = standardInformation(file);
      file.attributes |= attributes;
      this.#logged?.standardInformation(file, before);
    }
    this.update(file, { changed: this.now, ...times }, REASON.BASIC_INFO_CHANGE);
  }

  setReparseTag(file: File, tag: number): void {
    const stream = this.storage.stream(file, REPARSE_POINT);
    stream.content = new Layout(0x18).u32(0, tag).u16(4, 0x10).bytes;
    this.storage.makeRoom(file);
    this.#logged?.stream(file, stream, true);
    const before = standardInformation(file);
    file.attributes |= HAS_REPARSE_POINT;
    this.#logged?.standardInformation(file, before);
    this.update(file, { changed: this.now }, REASON.REPARSE_POINT_CHANGE);
  }

  /** The new `$FILE_NAME` takes the times that `$STANDARD_INFORMATION` had. */
  rename(file: File, folder: File, name: string): void {
    const from = file.parent!;
    this.#unname(file);
    this.#logged?.names("Delete", file);
    this.note(file, REASON.RENAME_OLD_NAME);
    const open = this.#open.get(file);
    if (open) open.reasons &= ~(REASON.RENAME_OLD_NAME | REASON.RENAME_NEW_NAME);
    const created = this.#tunnelled(folder, name) ?? file.times.created;
    file.nameTimes = { ...file.times, created };
    this.#name(file, folder, name);
    this.storage.makeRoom(file);
    this.#logged?.names("Create", file);
    this.#logged?.indexEntries("Add", file);
    this.note(file, REASON.RENAME_NEW_NAME);
    this.update(file, { created, changed: this.now });
    for (const touched of new Set([from, folder])) this.#touch(touched);
  }

  delete(file: File): void {
    this.#unname(file);
    this.#logged?.deallocate(file);
    this.note(file, REASON.FILE_DELETE | REASON.CLOSE);
    this.#open.delete(file);
    this.storage.free(file);
    this.#touch(file.parent!);
  }

  /** Writes the closing `$J` record, and that record's USN into the file's own. */
  close(file: File): void {
    if (!this.#open.has(file)) return;
    this.note(file, REASON.CLOSE);
    this.update(file, {});
    this.#open.delete(file);
  }

  /** Changes `$STANDARD_INFORMATION`, and the copy of its times in the folder's index. */
  update(file: File, times: Partial<Times>, reason = 0): void {
    const logged = this.#logged;
    const before = logged && standardInformation(file);
    file.times = { ...file.times, ...times };
    file.usn = this.#open.get(file)?.usn ?? file.usn;
    logged?.standardInformation(file, before!);
    this.note(file, reason);
    logged?.commit();
    const indexed = logged && duplicatedInformation(file, this.format);
    file.indexTimes = file.times;
    if (!indexed || indexed.equals(duplicatedInformation(file, this.format))) return;
    logged.duplicatedInformation(file, indexed);
    logged.commit();
  }

  /** Reasons add up while a file is open, and each new one makes a `$J` record. */
  note(file: File, reason: number): void {
    const { journal } = this;
    const reasons = this.#open.get(file)?.reasons ?? 0;
    if (!journal || !this.recording || (reason & ~reasons) === 0) return;
    const { usn, bytes } = journal.append(file, reasons | reason, this.now);
    this.#open.set(file, { reasons: reasons | reason, usn });
    const stream = streamOf(journal.file, DATA, "$J")!;
    this.storage.allocate(stream, journal.firstUsn + journal.length);
    this.#transactions.journal(journal.file, stream, usn, bytes);
    this.#transactions.commit();
  }

  /** `firstUsn` is a multiple of the cluster size and of 4,096. */
  createJournal(firstUsn: number): void {
    const { storage } = this;
    // NTFS makes this file itself, so it inherits nothing from the last of its name.
    this.#tunnel.clear();
    const file = this.create(storage.system("$Extend"), "$UsnJrnl", false, HIDDEN_SYSTEM | SPARSE);
    file.streams = [];
    const records = storage.stream(file, DATA, "$J");
    if (firstUsn) records.runs = [{ lcn: null, length: firstUsn / this.format.clusterSize }];
    storage.allocate(records, firstUsn + 16384);
    records.content = firstUsn;
    const max = storage.stream(file, DATA, "$Max");
    max.content = new Layout(0x20).u64(0, 2 ** 25).u64(8, 2 ** 23).u64(0x10, this.now).bytes;
    for (const stream of file.streams) this.#logged?.stream(file, stream, true);
    this.#logged?.commit();
    this.journal = new Journal(file, firstUsn);
  }

  /** As `fsutil usn deletejournal` does, which also clears the USN of every file. */
  deleteJournal(): void {
    const { file } = this.journal!;
    this.journal = null;
    for (const other of this.storage.files.filter((other) => other.inUse && other.usn)) {
      const before = standardInformation(other);
      other.usn = 0;
      this.#logged?.standardInformation(other, before);
      this.#logged?.commit();
    }
    this.delete(file);
  }

  #name(file: File, folder: File, name: string): void {
    file.parent = folder;
    file.name = name;
    file.shortName = this.format.shortNames ? shortName(name, file.entry) : null;
    this.storage.link(file);
  }

  #unname(file: File): void {
    this.#logged?.indexEntries("Delete", file);
    this.storage.unlink(file);
    const key = `${file.parent!.entry}\\${file.name.toUpperCase()}`;
    this.#tunnel.set(key, { created: file.times.created, left: this.now });
  }

  /** A file that takes a name within 15 s of another giving it up takes its created time too. */
  #tunnelled(folder: File, name: string): bigint | undefined {
    if (this.#tunnel.size === 0) return;
    const former = this.#tunnel.get(`${folder.entry}\\${name.toUpperCase()}`);
    return former && this.now - former.left < TUNNEL_LIFE ? former.created : undefined;
  }

  #touch(folder: File): void {
    this.update(folder, { modified: this.now, changed: this.now, accessed: this.now });
  }
}

/** The form that Windows turns to after four collisions, with the entry in place of its hash. */
function shortName(name: string, entry: number): string {
  if (FITS_8_3.test(name)) return name;
  const [stem, ...rest] = name.replace(/[^\w.]/g, "").split(".");
  const hash = (entry & 0xffff).toString(16).padStart(4, "0");
  const extension = rest.length ? `.${rest.at(-1)!.slice(0, 3)}` : "";
  return `${stem.slice(0, 2)}${hash}~${1 + (entry >> 16) % 9}${extension}`.toUpperCase();
}
