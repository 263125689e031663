import type { ByteSource } from "../../evidence/byte_source.ts";
import type { Struct } from "../../formats/bytes.ts";
import { baseName } from "../../formats/text.ts";
import type { Span } from "../../guard/coverage.ts";
import type { Filter } from "../filter.ts";
import type { Citation, Observation, ObservationType } from "../observation.ts";
import type { Source } from "../source.ts";
import { detailedPresence } from "./observations.ts";

const PROFILE =
  /(?:^|\/)(?:users|documents and settings)\/([^/]+)\/(?:ntuser\.dat$|recent\/|appdata\/(?:roaming|local)\/microsoft\/)/gi;

/** What one source, native or exported, has to say. */
export interface Artifacts {
  observations: Observation[];
  /** The files that programs loaded, which are too many to keep as observations. */
  loaded?: {
    files: string[];
    by: string;
    time: string | null;
    citationsOf(index: number): Citation[];
  }[];
  /** A hive as it was read, with the name under which its bytes are cited. */
  hive?: { bytes: ByteSource; cited: string; class: string };
}

export function* observe(
  { observations, loaded = [] }: Artifacts,
  _source: Source,
  type: ObservationType<unknown>,
  filter: Filter,
): Iterable<Observation> {
  yield* observations.filter(type.is);
  if (type !== detailedPresence) return;
  const names = filter.names && new Set(filter.names.map((name) => name.toLowerCase()));
  for (const { files, by, time, citationsOf } of loaded) {
    for (const [index, path] of files.entries()) {
      if (names && !names.has(baseName(path).toLowerCase())) continue;
      const fields = { artifact: "prefetch", path, time, times: {}, loaded_by: by };
      yield detailedPresence.make("prefetch", citationsOf(index), fields);
    }
  }
}

export function cite(source: string, ...ranges: Struct[]): Citation[] {
  return ranges.map(({ base, length }) => ({ source, offset: base, length }));
}

export function spanOf(observations: Observation[]): Span {
  const times = observations.flatMap(({ time }) => time && !time.startsWith("+") ? time : [])
    .sort();
  return { first: times[0] ?? null, last: times.at(-1) ?? null };
}

/** The profile folder in which Windows keeps a user's hive, shortcut or jump list. */
export function ownerOf(path: string): string | undefined {
  return [...path.replaceAll("\\", "/").matchAll(PROFILE)].at(-1)?.[1];
}
