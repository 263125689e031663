import { posix } from "node:path";
import { isVolumeStream, type Source } from "./source.ts";

/** Gives each source its host and, for a file system's own streams, its volume. */
export function place(sources: Source[]): void {
  for (const source of sources) {
    const folder = posix.dirname(source.id).replace(/(^|\/)\$Extend$/, "") || ".";
    source.volume = isVolumeStream(source.kind) ? folder : null;
    source.host = ".";
  }
}
