import { z } from "zod";
import { bufferOf } from "../formats/bytes.ts";

/** Why a run does not verify. docs/verifying.md explains each. */
export type RejectionCode =
  | "UNREADABLE"
  | "MALFORMED"
  | "BAD_SIGNATURE"
  | "WRONG_KEY"
  | "FILE_MISSING"
  | "FILE_ADDED"
  | "FILE_CHANGED"
  | "BROKEN_CHAIN"
  | "BAD_HMAC"
  | "BROKEN_LINK"
  | "UNSUPPORTED_VERDICT"
  | "EVIDENCE_CHANGED"
  | "NOT_DERIVED";

export class Rejection extends Error {
  override name = "Rejection";
  constructor(readonly code: RejectionCode, message: string) {
    super(message);
  }
}

export function ensure(
  condition: unknown,
  code: RejectionCode,
  message: string,
): asserts condition {
  if (!condition) throw new Rejection(code, message);
}

/** A run can hold ten thousand leaves, which a compiled schema checks several times as fast. */
const compiled = new WeakMap<z.ZodType, z.ZodType>();

/** Parses stored JSON. The message never quotes it, since the path may have come from a model. */
export function parseStored<T>(schema: z.ZodType<T>, bytes: Uint8Array, name: string): T {
  let value: unknown;
  try {
    value = JSON.parse(bufferOf(bytes).toString());
  } catch {
    throw new Rejection("MALFORMED", `${name} is not JSON`);
  }
  // What was signed is the value as it is stored, not the schema's copy of it.
  if (compiled.getOrInsertComputed(schema, z.compile).validate(value)) return value as T;
  const [issue] = schema.safeParse(value).error!.issues;
  const field = issue.path.join(".") || "the top level";
  throw new Rejection("MALFORMED", `${name} does not fit its format at ${field} (${issue.code})`);
}
