// Streams are one volume's only when nothing is ambiguous: a journal replayed over another
// volume's $MFT would accuse the wrong files.
import { baseName } from "../../formats/text.ts";
import type { Source } from "../source.ts";
import { volumeOf } from "./hosts.ts";
import { driveOf, folderOf, labelOf } from "./labels.ts";
import { isExport, slotOf } from "./streams.ts";

/** `foreign` holds the exports that are known to be of no $MFT here. */
export function assignVolumes(streams: Source[], foreign: Set<Source>): void {
  const slots = new Map(streams.map((stream) => [stream, slotOf(stream, foreign)]));
  const fit = (some: Source[]): boolean =>
    new Set(some.map((stream) => slots.get(stream))).size === some.length;
  const apart = (some: Source[], key: (stream: Source) => unknown): Source[][] =>
    fit(some) ? [some] : [...Map.groupBy(some, key).values()];
  const inFolder = Map.groupBy(streams, homeOf);
  for (const ofHost of Map.groupBy(streams, ({ host }) => host).values()) {
    const folders = [...Map.groupBy(ofHost, homeOf).values()];
    const volumes = (fit(ofHost) && mayBeOne(ofHost) ? [ofHost] : folders)
      .flatMap((some) => apart(some, ({ id }) => labelOf(baseName(id))))
      .flatMap((some) => apart(some, (stream) => stream));
    for (const volume of volumes) {
      const main = volume.find((stream) => slots.get(stream) === "mft") ?? volume[0];
      const hasFolder = inFolder.get(homeOf(main))!.every((stream) => volume.includes(stream));
      for (const stream of volume) stream.volume = hasFolder ? homeOf(main) || "." : main.id;
    }
  }
}

/** Streams sorted into several folders may be one volume's, unless the folders are volumes. */
function mayBeOne(streams: Source[]): boolean {
  const natives = streams.filter((stream) => !isExport(stream));
  const drives = new Set(streams.flatMap((stream) => driveOf(homeOf(stream)) ?? []));
  // What lies deeper in a drive was put there by its user, and may be of any volume.
  const liesInDrive = (stream: Source): boolean =>
    streams.some((top) => driveOf(homeOf(top)) && homeOf(stream).startsWith(`${homeOf(top)}/`));
  return drives.size <= 1 && !streams.some(liesInDrive) &&
    (!natives.some(volumeOf) || new Set(natives.map(homeOf)).size === 1);
}

/** The folder that stands for the top of a stream's volume. */
function homeOf({ id, file }: Source): string {
  const path = file.parent?.kind.kind === "gzip" ? file.parent.id : id;
  return folderOf(path).replace(/(^|\/)\$?Extend(\/\$?UsnJrnl)?$/i, "");
}
