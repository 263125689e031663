// Reading for the verifier, to which a file that cannot be read is a reason to reject.
import { join } from "node:path";
import { sha256 } from "../crypto/digest.ts";
import { causeOf } from "./files.ts";
import { ensure, Rejection } from "./rejection.ts";

export function readSealed(folder: string, name: string, hash: string): Uint8Array {
  const bytes = readFile(folder, name);
  ensure(sha256(bytes) === hash, "FILE_CHANGED", `${name} differs from the seal`);
  return bytes;
}

export function readFile(folder: string, name: string): Uint8Array {
  return reading(join(folder, name), Deno.readFileSync);
}

export function reading<T>(path: string, read: (path: string) => T): T {
  try {
    return read(path);
  } catch (error) {
    const code = error instanceof Deno.errors.NotFound ? "FILE_MISSING" : "UNREADABLE";
    throw new Rejection(code, `cannot read ${path}: ${causeOf(error)}`);
  }
}
