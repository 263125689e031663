import { setImmediate } from "node:timers/promises";
import { read } from "../evidence/byte_source.ts";
import { hasMagic } from "../formats/bytes.ts";
import type { Coverage } from "../guard/coverage.ts";
import { filesOnDisk, systemCause } from "./containers/folder.ts";
import { archives } from "./containers/kinds.ts";
import { checkNesting } from "./containers/limits.ts";
import { isNamedAsImage, unreadable } from "./containers/unreadable.ts";
import type { Context } from "./context.ts";
import { failureRow, type Inventory } from "./inventory.ts";
import { allKinds } from "./kinds.ts";
import { place } from "./placement.ts";
import { Scope } from "./scope.ts";
import { type EvidenceFile, gapRow, HEAD_SIZE, type Member, type Source } from "./source.ts";

const FILES_BETWEEN_PAUSES = 1024;
const STREAMS = { mft: "$MFT", logfile: "$LogFile", usn: "$J" };
/** macOS leaves such a file beside each that it copies, under nearly the same name. */
const APPLE_DOUBLE = "\0\x05\x16\x07";
const ESE = "\xef\xcd\xab\x89";
const ESE_PAGE_SIZE = 236;

/** Fills the inventory with all that the evidence holds, through any containers. */
export async function discover(context: Context): Promise<void> {
  const { inventory, job } = context;
  await examineAll(filesOnDisk(job, (row) => inventory.cover(row)), undefined, context);
  place([...inventory.sources.values()]);
  inventory.group();
  // The examiner's own rules and lists apply to files of any kind.
  if (inventory.hosts.size === 0 && job.inputs.yara.length + job.inputs.iocs.length > 0) {
    inventory.hosts.set(".", new Scope(".", null, []));
  }
  noteAbsentStreams(inventory);
}

function noteAbsentStreams(inventory: Inventory): void {
  // A stream that could not be opened is no source, and is not absent.
  const failed = inventory.coverage.filter(({ source }) => !inventory.sources.has(source));
  for (const volume of inventory.volumes.values()) {
    for (const [kind, name] of Object.entries(STREAMS)) {
      const source = volume.id === "." ? name : `${volume.id}/${name}`;
      const isOwn = (row: Coverage): boolean =>
        row.kind === kind && (volume.id === "." || row.source.startsWith(`${volume.id}/`));
      if (volume.has(kind) || failed.some(isOwn)) continue;
      const row = gapRow(source, kind, "absent", `the evidence has no ${name} for this volume`);
      inventory.cover({ ...row, host: volume.host });
    }
  }
}

/** Gives whether any of the members is evidence, readable or not. */
async function examineAll(
  members: Member[],
  parent: Source | undefined,
  context: Context,
): Promise<boolean> {
  const { inventory } = context;
  // In name order, an image's first segment claims the others before they are met.
  const files = members.map((member): EvidenceFile => {
    return { ...member, id: parent ? `${parent.id}/${member.name}` : member.name, parent };
  }).sort((a, b) => a.name < b.name ? -1 : 1);
  for (const file of files) inventory.files.set(file.id, file);
  let found = false;
  for (const [index, file] of files.entries()) {
    if ((index + 1) % FILES_BETWEEN_PAUSES === 0) await setImmediate();
    context.signal.throwIfAborted();
    if (inventory.parts.has(file.id)) continue;
    found = await examine(file, context) || found;
  }
  return found;
}

async function examine(stored: EvidenceFile, context: Context): Promise<boolean> {
  const { inventory } = context;
  let { kind } = stored;
  try {
    const file = await restored(stored, inventory);
    if (!kind) {
      const head = await headOf(file);
      if (hasMagic(head, APPLE_DOUBLE)) return false;
      kind = allKinds.find((candidate) => candidate.recognise(file, head));
      if (!kind) {
        const row = await unreadable(file, head);
        if (row) inventory.cover(row);
        return row !== undefined;
      }
    }
    if (kind.container) checkNesting(file);
    const source = { id: file.id, kind, file, bytes: await file.open(), host: ".", volume: null };
    if (archives.includes(kind)) return await examineArchive(source, context);
    inventory.sources.set(source.id, source);
    if (kind.container) {
      const { reading } = await inventory.load(source, context);
      await examineAll(reading?.members ?? [], source, context);
    }
  } catch (error) {
    context.signal.throwIfAborted();
    const row = failureRow(stored.id, kind?.kind ?? "file", error);
    inventory.cover(
      (error as NodeJS.ErrnoException).code ? { ...row, note: systemCause(error) } : row,
    );
  }
  return true;
}

/**
 * The first bytes of a file. A journal that starts with zeros, a wiped disk and a renamed WebCache
 * are known by what lies further in, so what may be one is left open for the kinds to search.
 */
async function headOf(file: EvidenceFile): Promise<Uint8Array> {
  const cheap = isNamedAsImage(file) ? undefined : await file.head?.();
  if (cheap && (cheap.length < HEAD_SIZE || tellsEnough(file, cheap))) return cheap;
  const bytes = await file.open();
  Object.assign(file, { head: undefined, size: bytes.size, open: () => bytes });
  return read(bytes, 0, HEAD_SIZE);
}

function tellsEnough({ name }: EvidenceFile, head: Uint8Array): boolean {
  // A WebCache has pages of 32 KiB. So has the search index, which runs to gigabytes.
  const mayBeWebCache = hasMagic(head, ESE, 4) && hasMagic(head, "\0\x80\0\0", ESE_PAGE_SIZE) &&
    !/(^|\/)Windows\.edb$/i.test(name);
  return !mayBeWebCache && head.some((byte) => byte !== 0);
}

/** An archive becomes a source only once it is known to hold evidence, or to be damaged. */
async function examineArchive(source: Source, context: Context): Promise<boolean> {
  const { inventory } = context;
  const reading = await source.kind.read(source, context);
  for (const { id } of reading.parts ?? []) inventory.parts.add(id);
  const found = await examineAll(reading.members ?? [], source, context);
  if (!found && !reading.problems?.length) return false;
  source.file.reading = reading;
  inventory.sources.set(source.id, source);
  await inventory.load(source, context);
  return true;
}

/** The file as it was on its machine, where Velociraptor stored it without its holes. */
async function restored(file: EvidenceFile, inventory: Inventory): Promise<EvidenceFile> {
  const index = inventory.files.get(`${file.id}.idx`);
  if (!index) return file;
  const { withHoles } = await import("./containers/velociraptor.ts");
  const whole = await withHoles(file, index);
  if (!whole) return file;
  inventory.parts.add(index.id);
  inventory.files.set(file.id, whole);
  return whole;
}
