// The other end of a scan's hasher. It answers each chunk when it is done with it, and `null` with
// the digest.
import { startDigest } from "../crypto/digest.ts";

const port = self as unknown as MessagePort;
const digest = startDigest();

port.onmessage = ({ data: chunk }: MessageEvent<Uint8Array | null>): void => {
  if (chunk) digest.update(chunk);
  port.postMessage(chunk ? null : digest.digest("hex"));
};
