import { fromBytes, read } from "../../evidence/byte_source.ts";
import { Struct } from "../../formats/bytes.ts";
import { Damage } from "../../formats/damage.ts";
import { type Destination, parseAutomatic } from "../../formats/jumplist/automatic.ts";
import { parseCompound } from "../../formats/compound.ts";
import { parseCustom } from "../../formats/jumplist/custom.ts";
import { type Link, parseLink } from "../../formats/lnk/lnk.ts";
import { fileAccess } from "../host_observations.ts";
import type { Citation, Observation } from "../observation.ts";
import type { Reading, Source } from "../source.ts";
import { type Artifacts, cite, ownerOf, spanOf } from "./artifacts.ts";
import { detailedPresence, shortcut, type ShortcutFields } from "./observations.ts";

/** By drive type. An optical disc is removable. */
const MEDIA: Record<number, ShortcutFields["medium"]> = {
  2: "removable",
  3: "fixed",
  4: "network",
  5: "removable",
};
const FILE_PATH = /^([a-z]:|\\)\\/i;
/** Where shortcuts are put by installers and people, and not by the opening of a file. */
const PLACED =
  /[\\/]((start menu|sendto|quick launch|winx|winsxs|program ?(data|files)[^\\/]*)[\\/].*|(desktop|links)[\\/][^\\/]*)$/i;

/** A shortcut or an entry of a jump list, from its own bytes or from an export. */
export interface ShortcutRecord {
  artifact: ShortcutFields["artifact"];
  file: string;
  link?: Partial<Link>;
  destination?: Pick<Destination, "path" | "time" | "pinned">;
  citations: Citation[];
}

export function readLink({ id, bytes }: Source): Reading<Artifacts> {
  const damage = new Damage();
  const link = parseLink(new Struct(read(bytes), "shell link"), damage);
  return readingOf([{ artifact: "lnk", file: id, link, citations: cite(id, link.range) }], damage);
}

export function readCustom({ id, bytes }: Source): Reading<Artifacts> {
  const damage = new Damage();
  const records = parseCustom(read(bytes), damage).map((link): ShortcutRecord => (
    { artifact: "jumplist", file: id, link, citations: cite(id, link.range) }
  ));
  return readingOf(records, damage);
}

export function readAutomatic({ id, bytes }: Source): Reading<Artifacts> {
  const damage = new Damage();
  const streams = parseCompound(read(bytes), damage).streams;
  const records = parseAutomatic(streams, damage).map((entry): ShortcutRecord => ({
    ...entry,
    artifact: "jumplist",
    file: id,
    citations: [
      ...entry.destination ? cite(`${id}/DestList`, entry.destination.range) : [],
      ...entry.link ? cite(`${id}/${entry.stream}`, entry.link.range) : [],
    ],
  }));
  const views = Object.fromEntries([...streams].map(([name, data]) => [name, fromBytes(data)]));
  return { ...readingOf(records, damage), views };
}

function readingOf(records: ShortcutRecord[], { problems }: Damage): Reading<Artifacts> {
  const observations = records.flatMap(observeShortcut);
  return { value: { observations }, records: records.length, span: spanOf(observations), problems };
}

export function observeShortcut(record: ShortcutRecord): Observation[] {
  const { artifact, file, link = {}, destination, citations } = record;
  const path = destination && FILE_PATH.test(destination.path)
    ? destination.path
    : targetOf(link) || (destination?.path ?? "");
  const remote = !!link.networkPath || path.startsWith("\\\\");
  const times = link.times ?? {};
  const seen = Object.values(times).some(Boolean);
  const target = {
    artifact,
    path,
    time: destination?.time ?? null,
    size: seen ? link.size : undefined,
    medium: MEDIA[link.driveType ?? 0] ?? (remote ? "network" : "unknown"),
    volume_serial: link.volumeSerial || undefined,
  };
  const opened = { ...target, volume_label: link.volumeLabel || undefined, user: ownerOf(file) };
  const found: Observation[] = [shortcut.make(artifact, citations, {
    ...opened,
    file,
    times,
    directory: seen ? link.directory : undefined,
    network_path: link.networkPath || undefined,
    arguments: link.arguments || undefined,
    machine: link.machine || undefined,
    pinned: destination?.pinned,
  })];
  if (seen && path) found.push(detailedPresence.make(artifact, citations, { ...target, times }));
  if (FILE_PATH.test(path) && showsOpening(record)) {
    found.push(fileAccess.make(artifact, citations, opened));
  }
  return found;
}

function showsOpening({ artifact, file, link, destination }: ShortcutRecord): boolean {
  // A program writes its own custom jump list, with whatever it likes.
  if (artifact === "jumplist") return destination !== undefined;
  return !link?.arguments && !PLACED.test(`/${file}`);
}

function targetOf(link: Partial<Link>): string | undefined {
  const located = link.localPath || link.networkPath;
  // A local path may be in any code page, and the ID list has the same path in Unicode.
  const doubtful = /\P{ASCII}/u.test(link.localPath ?? "");
  return (doubtful && link.idListPath) || located || link.environmentPath || link.idListPath ||
    link.relativePath;
}
