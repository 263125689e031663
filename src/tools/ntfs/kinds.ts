import type { SourceKind } from "../source.ts";
import { boot, mft } from "./streams.ts";

export { boot, mft };

export const kinds: SourceKind[] = [boot, mft];
