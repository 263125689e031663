import { basename, join } from "node:path";
import { read } from "../evidence/byte_source.ts";
import { openFile } from "../evidence/file.ts";
import type { Context } from "./context.ts";
import { failureRow } from "./inventory.ts";
import type { Job } from "./job.ts";
import { allKinds } from "./kinds.ts";
import { place } from "./placement.ts";
import { type EvidenceFile, gapRow, HEAD_SIZE, type Member, type Source } from "./source.ts";

/** Fills the inventory with all that the evidence holds, through any containers. */
export async function discover(context: Context): Promise<void> {
  const { inventory } = context;
  await examineAll([...onDisk(context.job)], undefined, context);
  place([...inventory.sources.values()]);
  inventory.group();
  for (const volume of inventory.volumes.values()) {
    for (const [kind, name] of [["mft", "$MFT"], ["logfile", "$LogFile"], ["usn", "$J"]]) {
      if (volume.has(kind)) continue;
      const source = volume.id === "." ? name : `${volume.id}/${name}`;
      inventory.cover({
        ...gapRow(source, kind, "absent", `the evidence has no ${name} for this volume`),
        host: volume.host,
      });
    }
  }
}

function* onDisk({ evidence, companions }: Job): Generator<Member> {
  if (Deno.statSync(evidence).isDirectory) yield* walk(evidence, "");
  else for (const path of [evidence, ...companions]) yield diskFile(path, basename(path));
}

function* walk(folder: string, prefix: string): Generator<Member> {
  for (const entry of [...Deno.readDirSync(folder)].sort((a, b) => a.name < b.name ? -1 : 1)) {
    const path = join(folder, entry.name);
    if (entry.isDirectory) yield* walk(path, `${prefix}${entry.name}/`);
    else if (entry.isFile) yield diskFile(path, prefix + entry.name);
  }
}

function diskFile(diskPath: string, name: string): Member {
  const bytes = openFile(diskPath);
  return { name, size: bytes.size, diskPath, open: () => bytes };
}

async function examineAll(
  members: Member[],
  parent: Source | undefined,
  context: Context,
): Promise<void> {
  const { inventory } = context;
  const files = members.map((member): EvidenceFile => ({
    ...member,
    id: parent ? `${parent.id}/${member.name}` : member.name,
    parent,
  }));
  for (const file of files) inventory.files.set(file.id, file);
  for (const file of files) {
    if (inventory.parts.has(file.id)) continue;
    try {
      await examine(file, context);
    } catch (error) {
      context.signal.throwIfAborted();
      inventory.cover(failureRow(file.id, file.kind?.kind ?? "file", error));
    }
  }
}

async function examine(file: EvidenceFile, context: Context): Promise<void> {
  let kind = file.kind;
  if (!kind) {
    const head = await file.head?.() ?? read(await file.open(), 0, HEAD_SIZE);
    kind = allKinds.find((candidate) => candidate.recognise(file, head));
  }
  if (!kind) return;
  const source: Source = {
    id: file.id,
    kind,
    file,
    bytes: await file.open(),
    host: ".",
    volume: null,
  };
  context.inventory.sources.set(source.id, source);
  if (!kind.container) return;
  const { reading } = await context.inventory.load(source, context);
  await examineAll(reading?.members ?? [], source, context);
}
