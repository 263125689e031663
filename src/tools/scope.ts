import type { ObservationType } from "./observation.ts";
import type { Source, SourceKind } from "./source.ts";

/** The sources of one host, or of one volume of it. */
export class Scope {
  constructor(
    readonly host: string,
    readonly volume: string | null,
    readonly sources: Source[],
    /** For a volume, the host that it belongs to. */
    readonly outer?: Scope,
  ) {}

  get id(): string {
    return this.volume ?? this.host;
  }

  /** The sources in one format. */
  of<T>(kind: SourceKind<T>): Source<T>[] {
    return this.sources.filter((source) => source.kind === kind) as Source<T>[];
  }

  /** Whether any source, native or exported, has one of these coverage kinds. */
  has(...kinds: string[]): boolean {
    return this.sources.some((source) => kinds.includes(source.kind.kind));
  }

  /** The sources that can give a type of observation, optionally only of some coverage kinds. */
  providing(type: ObservationType<unknown>, kinds?: string[]): Source[] {
    return this.sources.filter(({ kind }) =>
      kind.provides?.includes(type) && (kinds?.includes(kind.kind) ?? true)
    );
  }
}
