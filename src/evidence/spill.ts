import { Buffer } from "node:buffer";
import type { ByteSource } from "./byte_source.ts";
import { openFile } from "./file.ts";

const ZEROS = Buffer.alloc(64 * 1024);

/**
 * Gives random access to bytes that can only be made in order, by keeping them in a new file in
 * `scratch`. Runs of zeros become holes, so a mostly empty disk takes little room.
 */
export async function spill(
  scratch: string,
  produce: (write: (chunk: Uint8Array) => void) => void | Promise<void>,
): Promise<ByteSource> {
  const path = Deno.makeTempFileSync({ dir: scratch });
  try {
    using file = Deno.openSync(path, { write: true });
    let size = 0;
    await produce((chunk) => {
      for (let at = 0; at < chunk.length;) {
        const part = chunk.subarray(at, at + ZEROS.length);
        const hole = ZEROS.subarray(0, part.length).equals(part);
        if (hole) file.seekSync(part.length, Deno.SeekMode.Current);
        at += hole ? part.length : file.writeSync(part);
      }
      size += chunk.length;
    });
    file.truncateSync(size);
  } catch (error) {
    Deno.removeSync(path);
    throw error;
  }
  return openFile(path);
}
