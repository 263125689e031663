import { join } from "node:path";
import type { Coverage } from "../guard/coverage.ts";
import type { Key } from "./key.ts";
import { SEAL, SIGNATURE } from "./layout.ts";
import type { Seal } from "./schemas.ts";

/** The SHA-256 of each source that was hashed. */
export function evidenceHashes(coverage: Coverage[]): Record<string, string> {
  return Object.fromEntries(
    coverage.flatMap((row) => row.sha256 ? [[row.source, row.sha256]] : []),
  );
}

/** Writes a seal, one file to a line, and the signature over its exact bytes. */
export function writeSeal<S extends Pick<Seal, "files">>(folder: string, seal: S, key: Key): void {
  const bytes = new TextEncoder().encode(`${JSON.stringify(seal, null, 2)}\n`);
  Deno.writeFileSync(join(folder, SEAL), bytes);
  Deno.writeFileSync(join(folder, SIGNATURE), key.sign(bytes));
}
