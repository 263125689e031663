// https://learn.microsoft.com/openspecs/windows_protocols/ms-xca (2.5, LZNT1)
import { EvidenceError } from "../../evidence/byte_source.ts";

const CHUNK = 4096;

/** Decompresses one compression unit into `output`, which must be zeroed. */
export function decompressLznt1(input: Uint8Array, output: Uint8Array): void {
  for (let at = 0, out = 0; at + 2 <= input.length && out < output.length; out += CHUNK) {
    const header = input[at] | input[at + 1] << 8;
    if (header === 0) return;
    const end = at + 3 + (header & 0xfff);
    if (end > input.length) throw damaged();
    const [chunk, target] = [input.subarray(at + 2, end), output.subarray(out, out + CHUNK)];
    if (header & 0x8000) expand(chunk, target);
    else target.set(chunk.subarray(0, target.length));
    at = end;
  }
}

function expand(chunk: Uint8Array, target: Uint8Array): void {
  for (let at = 0, out = 0; at < chunk.length;) {
    const flags = chunk[at++];
    for (let bit = 0; bit < 8 && at < chunk.length; bit++) {
      if (out >= target.length) return;
      if ((flags >> bit & 1) === 0) {
        target[out++] = chunk[at++];
        continue;
      }
      // The further into the chunk, the more of a token's bits go to the distance.
      const lengthBits = Math.min(12, Math.clz32(out - 1) - 16);
      const token = chunk[at++] | chunk[at++] << 8;
      const distance = (token >> lengthBits) + 1;
      const end = out + (token & (1 << lengthBits) - 1) + 3;
      if (at > chunk.length || distance > out || end > target.length) throw damaged();
      for (; out < end; out++) target[out] = target[out - distance];
    }
  }
}

function damaged(): EvidenceError {
  return new EvidenceError("the file's compressed content is damaged or overwritten");
}
