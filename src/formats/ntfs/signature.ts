import { hasMagic, viewOf } from "../bytes.ts";

/** The size of the file record that starts at `at`, if one does. */
export function recordSizeAt(bytes: Uint8Array, at: number): number | undefined {
  if (at + 0x20 > bytes.length || !hasMagic(bytes, "FILE", at)) return undefined;
  const view = viewOf(bytes);
  const size = view.getUint32(at + 0x1c, true);
  const fits = [1024, 2048, 4096].includes(size) && view.getUint16(at + 6, true) === size / 512 + 1;
  return fits ? size : undefined;
}
