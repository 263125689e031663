import type { SourceKind } from "../source.ts";

export const kinds: SourceKind[] = [];
