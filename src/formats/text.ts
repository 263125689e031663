import { bufferOf } from "./bytes.ts";

const NEEDS_ESCAPE = /\p{Surrogate}|<(?=U\+[0-9A-F]{4}>)/gu;

/**
 * Decodes UTF-16LE. Windows allows unpaired surrogates in names and JSON readers do not, so each
 * becomes `<U+D800>`. A `<` that would look like such an escape becomes `<U+003C>`, which keeps
 * the escaping reversible.
 */
export function utf16(bytes: Uint8Array): string {
  return bufferOf(bytes).toString("utf16le").replace(
    NEEDS_ESCAPE,
    (unit: string) => `<U+${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

/** Decodes UTF-16LE up to its first NUL, or to the end. */
export function utf16z(bytes: Uint8Array): string {
  let end = 0;
  while (end + 1 < bytes.length && (bytes[end] | bytes[end + 1]) !== 0) end += 2;
  return utf16(bytes.subarray(0, end));
}

/** The last part of a Windows or POSIX path. */
export function baseName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("\\"), path.lastIndexOf("/")) + 1);
}

/** Undoes a doubling of every backslash. Text that has a lone one was not doubled, and is kept. */
export function undoubled(text: string): string {
  return text.replaceAll("\\\\", "").includes("\\") ? text : text.replaceAll("\\\\", "\\");
}
