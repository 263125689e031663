import type { ByteSource } from "../evidence/byte_source.ts";
import type { Coverage, Span } from "../guard/coverage.ts";
import type { Context } from "./context.ts";
import type { Filter } from "./filter.ts";
import type { Observation, ObservationType } from "./observation.ts";

/** How much of a file's start `recognise` is shown. */
export const HEAD_SIZE = 8192;

/** A file in the evidence, on disk or inside a container. */
export interface Member {
  /** Its path in the folder or container, with `/`. */
  name: string;
  size: number;
  open(): ByteSource | Promise<ByteSource>;
  /** Up to {@link HEAD_SIZE} bytes, where that is cheaper than `open`. */
  head?(): Promise<Uint8Array>;
  /** Its absolute path, when it is a plain file that a binary could open. */
  diskPath?: string;
  /** Set when the container knows what this is, whatever it now holds. */
  kind?: SourceKind;
  /** Set with `kind` when the container has had to read it already. */
  reading?: Reading<unknown>;
  /** What its container could not give of the bytes that were read. Each makes it `partial`. */
  problems?(): string[];
}

export interface EvidenceFile extends Member {
  /** Relative to the evidence root, through any containers: `pc.zip/C/$MFT`, `pc.E01/p2/$MFT`. */
  id: string;
  /** The container that holds it. */
  parent?: Source;
}

/** What reading a source gave. */
export interface Reading<T> {
  /** Kept for the run, so that later calls answer from what is already parsed. */
  value: T;
  records: number;
  span?: Span;
  /** Each makes the source `partial`, and names a cause. */
  problems?: string[];
  /** Said in coverage without lowering the status. */
  note?: string;
  /** For a stream that is there and, by design, covers nothing: a log that was never used. */
  absent?: boolean;
  /** Given by a reader that hashes as it goes. Otherwise the bytes are hashed afterwards. */
  sha256?: string | Promise<string>;
  /** What a container holds. */
  members?: Member[];
  /** Other files that were read as part of this one: segments, transaction logs. */
  parts?: EvidenceFile[];
  /** Bytes derived from the source that citations name as `<source>/<key>`: `decompressed`. */
  views?: Record<string, ByteSource>;
  /** Rows for what is missing or unreadable in or beside this source. */
  rows?: Coverage[];
}

/** One format as evidence: how to know it, read it, and turn it into observations. */
export interface SourceKind<T = unknown> {
  /** The `kind` of its coverage row. An export has the kind of its source. */
  kind: string;
  /** The class of its observations, unless they name their own. */
  class: string;
  /** A container is read during discovery, for its members. */
  container?: boolean;
  /** A large image is hashed only on request, so that triage never waits for it. */
  image?: boolean;
  /** Names worth opening among the million files of a volume. Lower case; `.evtx` is an ending. */
  names?: string[];
  /** For files with no telling name: how the paths of their folders end. Lower case. */
  folders?: string[];
  /** The allowlisted binaries that it is read with. */
  binaries?: string[];
  /** Decides by content. A name may only claim a file too damaged to know, so that it fails aloud. */
  recognise(file: EvidenceFile, head: Uint8Array): boolean;
  /** Throws when nothing can be read. Imports its parser on first use, to keep start-up short. */
  read(source: Source<T>, context: Context): Promise<Reading<T>>;
  /** The types that `observe` can give. */
  provides?: ObservationType<unknown>[];
  /** Its observations of one type. It may use `filter` to save work; the caller applies it anyway. */
  observe?(
    value: T,
    source: Source<T>,
    type: ObservationType<unknown>,
    filter: Filter,
  ): Iterable<Observation> | Promise<Iterable<Observation>>;
}

/** A recognised piece of evidence. */
export interface Source<T = unknown> {
  readonly id: string;
  readonly kind: SourceKind<T>;
  readonly file: EvidenceFile;
  readonly bytes: ByteSource;
  /** The machine that it came from. Sources of two hosts are never correlated. */
  host: string;
  /** The volume, for a file system's own streams and their exports. */
  volume: string | null;
}

/** Whether a file is one of the file system's own streams, which belong to a volume. */
export function isVolumeStream(kind: SourceKind): boolean {
  return ["boot", "mft", "logfile", "usn"].includes(kind.kind);
}

/** A row for something that could not be read, or is not there. */
export function gapRow(
  source: string,
  kind: string,
  status: Coverage["status"],
  note: string,
): Coverage {
  return { source, kind, status, records: 0, first: null, last: null, sha256: null, note };
}
