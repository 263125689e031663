import { EvidenceError } from "../evidence/byte_source.ts";

/** What `parse` gives or, when the evidence is at fault, nothing. `failed` is told the cause. */
export function attempt<T>(parse: () => T, failed?: (cause: string) => void): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    failed?.(error.message);
  }
}
