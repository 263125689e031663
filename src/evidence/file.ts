import { closeSync, constants, openSync, readSync } from "node:fs";
import { type ByteSource, EvidenceError } from "./byte_source.ts";

/** A collection can hold more files than a process may keep open. */
const MAX_OPEN = 128;
const descriptors = new Map<string, number>();

/** A file on disk. This is the only module that holds descriptors on evidence. */
export function openFile(path: string, size: number = Deno.statSync(path).size): ByteSource {
  return {
    size,
    readInto(target: Uint8Array, offset: number): number {
      const wanted = Math.max(0, Math.min(target.length, size - offset));
      for (let filled = 0; filled < wanted;) {
        const count = readSync(descriptor(path), target, filled, wanted - filled, offset + filled);
        if (count === 0) throw new EvidenceError("the file became shorter while it was being read");
        filled += count;
      }
      return wanted;
    },
    onDisk: (offset, length) =>
      offset < size ? { path, offset, length: Math.min(length, size - offset) } : undefined,
  };
}

function descriptor(path: string): number {
  const known = descriptors.get(path);
  if (known !== undefined) return known;
  if (descriptors.size >= MAX_OPEN) {
    const [oldest] = descriptors;
    closeSync(oldest[1]);
    descriptors.delete(oldest[0]);
  }
  const opened = openKeepingAccessTime(path);
  descriptors.set(path, opened);
  return opened;
}

function openKeepingAccessTime(path: string): number {
  try {
    return openSync(path, constants.O_RDONLY | (constants.O_NOATIME ?? 0));
  } catch {
    // Linux grants O_NOATIME only to the file's owner and to root.
    return openSync(path, constants.O_RDONLY);
  }
}
