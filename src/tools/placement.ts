import { assignHosts } from "./containers/hosts.ts";
import { exportOrigins } from "./containers/streams.ts";
import { assignVolumes } from "./containers/volumes.ts";
import { isVolumeStream, type Source } from "./source.ts";

/** Gives each source its host and, for a file system's own streams, its volume. */
export function place(sources: Source[]): void {
  const origins = exportOrigins(sources);
  const members = Map.groupBy(sources, ({ file }) => file.parent);
  // An export whose own $MFT is here goes wherever that does, and a container with what it holds.
  const follows = (source: Source): Source | null | undefined =>
    origins.get(source) ?? members.get(source)?.[0];
  const foreign = new Set(origins.keys().filter((source) => origins.get(source) === null));
  const placed = sources.filter((source) => !follows(source));
  assignHosts(placed, foreign);
  assignVolumes(placed.filter(({ kind }) => isVolumeStream(kind)), foreign);
  for (const source of sources) {
    let leader = source;
    for (let next; (next = follows(leader));) leader = next;
    source.host = leader.host;
    source.volume = isVolumeStream(source.kind) ? leader.volume : null;
  }
}
