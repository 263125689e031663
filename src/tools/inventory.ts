import { type ByteSource, EvidenceError, UnsupportedError } from "../evidence/byte_source.ts";
import { scan } from "../evidence/scan.ts";
import type { Coverage } from "../guard/coverage.ts";
import type { Context } from "./context.ts";
import { Scope } from "./scope.ts";
import { ArgumentError, BlockedError } from "./tool.ts";
import { type EvidenceFile, gapRow, type Reading, type Source } from "./source.ts";

const SMALL_IMAGE = 64 * 1024 * 1024;

interface Loaded<T> {
  row: Coverage;
  reading?: Reading<T>;
}

/** What discovery found, and how much of it has been read. */
export class Inventory {
  /** Every file that discovery met, recognised or not, by id. */
  readonly files: Map<string, EvidenceFile> = new Map();
  readonly sources: Map<string, Source> = new Map();
  readonly hosts: Map<string, Scope> = new Map();
  readonly volumes: Map<string, Scope> = new Map();
  /** The ids of files that were read as part of another source. */
  readonly parts: Set<string> = new Set();
  readonly #loads = new Map<Source, Promise<Loaded<unknown>>>();
  readonly #finished = new Set<Source>();
  readonly #rows = new Map<string, Coverage>();
  /** Rows whose sources are parsed and still being hashed. */
  readonly #hashing = new Map<Coverage, Promise<void>>();
  readonly #views = new Map<string, ByteSource>();

  /** Builds the scopes, once every source has its host and volume. */
  group(): void {
    for (const [host, sources] of Map.groupBy(this.sources.values(), (source) => source.host)) {
      const outer = new Scope(host, null, sources);
      this.hosts.set(host, outer);
      for (const [volume, streams] of Map.groupBy(sources, (source) => source.volume)) {
        if (volume !== null) this.volumes.set(volume, new Scope(host, volume, streams, outer));
      }
    }
  }

  /** The host of that name or, with no name, the only one. */
  host(name?: string): Scope {
    return choose(this.hosts, "host", name);
  }

  /** The volume of that name or, with no name, the only one. */
  volume(name?: string): Scope {
    return choose(this.volumes, "volume", name);
  }

  /**
   * The file with this id. No path from a caller ever reaches the file system: it is looked up
   * among what discovery found, which is what keeps every tool inside the evidence.
   */
  file(id: string): EvidenceFile {
    const found = this.files.get(id);
    if (found) return found;
    if (/^([\\/~]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(id)) {
      throw new BlockedError(`"${id}" is outside the evidence`);
    }
    throw new ArgumentError(`The evidence has no file "${id}". Take ids from discover_evidence.`);
  }

  /** The file called `name` in the same folder or container as `file`. */
  sibling(file: EvidenceFile, name: string): EvidenceFile | undefined {
    return this.files.get(file.id.slice(0, file.id.lastIndexOf("/") + 1) + name);
  }

  /** The bytes that a citation's `source` names. */
  async bytes(id: string): Promise<ByteSource> {
    return this.#views.get(id) ?? this.sources.get(id)?.bytes ?? await this.file(id).open();
  }

  /** Makes bytes citable that discovery did not list, such as a file inside a volume. */
  addView(id: string, bytes: ByteSource): void {
    this.#views.set(id, bytes);
  }

  /** Adds a row to the run's coverage, or replaces the one for that source and kind. */
  cover(row: Coverage): void {
    this.#rows.set(`${row.source}\0${row.kind}`, row);
  }

  /** Reads a source the first time that it is asked for, and records how that went. */
  load<T>(source: Source<T>, context: Context): Promise<Loaded<T>> {
    const load = (): Promise<Loaded<T>> => this.#load(source, context);
    return this.#loads.getOrInsertComputed(source, load) as Promise<Loaded<T>>;
  }

  /** How many files are of no kind that we know. */
  get unrecognised(): number {
    const known = new Set([...this.#rows.values()].map((row) => row.source));
    return [...this.files.keys()]
      .filter((id) => !this.sources.has(id) && !this.parts.has(id) && !known.has(id)).length;
  }

  /** The sources that have no row yet, the ones being read among them. */
  get unread(): Source[] {
    return [...this.sources.values()].filter((source) => !this.#finished.has(source));
  }

  /** Settles when every source that has been read has its hash in {@link coverage}. */
  async hashed(): Promise<void> {
    while (this.#hashing.size > 0) await Promise.all(this.#hashing.values());
  }

  get coverage(): Coverage[] {
    const unread = this.unread.map((source) => ({
      ...gapRow(source.id, source.kind.kind, "failed", "the run ended before it was read"),
      host: source.host,
    }));
    const rows = [...this.#rows].sort(([a], [b]) => a < b ? -1 : 1).map(([, own]) => {
      const row = this.#hashing.has(own) ? unhashed(own, "the run ended first") : own;
      const host = row.host ?? this.sources.get(row.source)?.host;
      return host === undefined ? row : { ...row, host };
    });
    return [...rows, ...unread];
  }

  async #load<T>(source: Source<T>, context: Context): Promise<Loaded<T>> {
    try {
      const reading = (source.file.reading as Reading<T>) ??
        await source.kind.read(source, context);
      const hashed = isHashed(source, reading, context);
      const sha256 = Promise.resolve(
        reading.sha256 ?? (hashed ? scan(source.bytes, undefined, context) : null),
      );
      // Hashing may be the first to read some of the bytes, and so to find that they are damaged.
      if (!reading.sha256) await sha256.catch(rethrowUnlessEvidence);
      const row = rowOf(source, reading);
      this.#hashing.set(row, this.#complete(row, sha256));
      for (const [key, view] of Object.entries(reading.views ?? {})) {
        this.addView(`${source.id}/${key}`, view);
      }
      for (const part of reading.parts ?? []) {
        this.parts.add(part.id);
        if (hashed) this.cover(await partRow(part, source, context));
      }
      for (const covered of [row, ...reading.rows ?? []]) this.cover(covered);
      this.#finished.add(source);
      return { row, reading };
    } catch (error) {
      // A call that was cancelled says nothing about the source, so the next one tries again.
      if (context.signal.aborted) {
        this.#loads.delete(source);
        throw error;
      }
      const row = failureRow(source.id, source.kind.kind, error);
      row.note = [...source.file.problems?.() ?? [], row.note].join("; ");
      this.cover(row);
      this.#finished.add(source);
      return { row };
    }
  }

  async #complete(row: Coverage, sha256: Promise<string | null>): Promise<void> {
    try {
      row.sha256 = await sha256;
    } catch (error) {
      Object.assign(row, unhashed(row, (error as Error).message));
    }
    this.#hashing.delete(row);
  }
}

/** The row for a source whose reader threw. */
export function failureRow(source: string, kind: string, error: unknown): Coverage {
  const message = error instanceof Error ? error.message : String(error);
  const note = error instanceof EvidenceError ? message : `its reader stopped: ${message}`;
  return gapRow(source, kind, error instanceof UnsupportedError ? "unsupported" : "failed", note);
}

/** A small image is hashed once, as the files that it lies in. */
function isHashed({ kind, file }: Source, { parts }: Reading<unknown>, { job }: Context): boolean {
  const size = [file, ...parts ?? []].reduce((sum, { size }) => sum + size, 0);
  return !kind.image || job.hashImages || (!file.parent && size <= SMALL_IMAGE);
}

function rethrowUnlessEvidence(error: unknown): void {
  if (!(error instanceof EvidenceError)) throw error;
}

function unhashed(row: Coverage, cause: string): Coverage {
  const note = [row.note ?? [], `not hashed: ${cause}`].flat().join("; ");
  return { ...row, status: "partial", note };
}

function rowOf(source: Source, reading: Reading<unknown>): Coverage {
  const problems = [...source.file.problems?.() ?? [], ...reading.problems ?? []];
  return {
    source: source.id,
    kind: source.kind.kind,
    status: problems.length > 0 ? "partial" : reading.absent ? "absent" : "read",
    records: reading.records,
    first: reading.span?.first ?? null,
    last: reading.span?.last ?? null,
    sha256: null,
    note: [...problems, ...reading.note ? [reading.note] : []].join("; ") || null,
  };
}

async function partRow(part: EvidenceFile, whole: Source, context: Context): Promise<Coverage> {
  const sha256 = await scan(await part.open(), undefined, context);
  return { ...gapRow(part.id, whole.kind.kind, "read", `part of ${whole.id}`), sha256 };
}

function choose(scopes: Map<string, Scope>, what: string, name?: string): Scope {
  const [only] = scopes.size === 1 ? scopes.values() : [];
  const found = name === undefined ? only : scopes.get(name);
  if (found) return found;
  if (scopes.size === 0) throw new ArgumentError(`The evidence has no ${what}.`);
  const choices = [...scopes.keys()].slice(0, 20).map((key) => `"${key}"`).join(", ");
  throw new ArgumentError(`Give \`${what}\` as one of: ${choices}.`);
}
