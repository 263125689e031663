// The other end of hash_thread.ts. It answers every order, and a digest's end with the digest.
import { startDigest } from "../crypto/digest.ts";
import type { DiskPlace } from "./byte_source.ts";
import { openFile } from "./file.ts";
import type { Order } from "./hash_thread.ts";

type Digest = ReturnType<typeof startDigest>;

const port = self as unknown as MessagePort;
const digests = new Map<number, Digest | Error>();
/** Small enough to stay in the core's own cache between being read and being hashed. */
const buffer = new Uint8Array(256 * 1024);

port.onmessage = ({ data: { id, part, dropped } }: MessageEvent<Order>): void => {
  const digest = digests.getOrInsertComputed(id, () => startDigest());
  if (part === null) {
    digests.delete(id);
    return port.postMessage(digest instanceof Error ? digest : digest.digest("hex"));
  }
  try {
    if (digest instanceof Error) throw digest;
    if (part instanceof Uint8Array) digest.update(part);
    else for (const place of part) hashPlace(digest, place, dropped);
  } catch (error) {
    digests.set(id, new Error((error as Error).message));
  }
  port.postMessage("");
};

function hashPlace(digest: Digest, { path, offset, length }: DiskPlace, dropped: Int32Array): void {
  const file = openFile(path, offset + length);
  for (let at = 0; at < length; at += buffer.length) {
    if (Atomics.load(dropped, 0)) throw new Error("it was cancelled");
    const part = buffer.subarray(0, length - at);
    file.readInto(part, offset + at);
    digest.update(part);
  }
}
