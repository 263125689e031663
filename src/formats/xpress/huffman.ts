// LZ77+Huffman, as in [MS-XCA] 2.2: https://learn.microsoft.com/openspecs/windows_protocols/ms-xca
import { EvidenceError } from "../../evidence/byte_source.ts";
import { Struct } from "../bytes.ts";

const BLOCK_SIZE = 65536;
const SYMBOLS = 512;
const MAX_BITS = 15;

/** Decompresses exactly `size` bytes. The caller bounds `size`. */
export function decompress(compressed: Uint8Array, size: number): Uint8Array {
  const input = new Struct(compressed, "compressed data");
  const output = new Uint8Array(size);
  const table = new Uint16Array(1 << MAX_BITS);
  let [at, written, bits, spare] = [0, 0, 0, 0];

  const take = (count: number): number => {
    const taken = count === 0 ? 0 : bits >>> (32 - count);
    bits <<= count;
    spare -= count;
    if (spare < 0) {
      bits |= input.u16(at) << -spare;
      at += 2;
      spare += 16;
    }
    return taken;
  };
  const longLength = (): number => {
    const byte = input.u8(at++);
    if (byte < 255) return byte + 15;
    const word = input.u16((at += 2) - 2);
    return word === 0 ? input.u32((at += 4) - 4) : word;
  };

  while (written < size) {
    fillTable(table, input.slice(at, SYMBOLS / 2));
    bits = input.u16(at + 256) << 16 | input.u16(at + 258);
    at += 260;
    spare = 16;
    for (const end = Math.min(size, written + BLOCK_SIZE); written < end;) {
      const entry = table[bits >>> (32 - MAX_BITS)];
      const symbol = entry >> 4;
      take(entry & 15);
      if (symbol < 256) {
        output[written++] = symbol;
        continue;
      }
      const length = ((symbol & 15) === 15 ? longLength() : symbol & 15) + 3;
      const distanceBits = (symbol >> 4) & 15;
      const distance = (1 << distanceBits) + take(distanceBits);
      if (distance > written) throw new EvidenceError("compressed data refers to before its start");
      const stop = Math.min(size, written + length);
      for (; written < stop; written++) output[written] = output[written - distance];
    }
  }
  return output;
}

/** Maps every 15 bits to the symbol that they start with, times 16, plus its code's length. */
function fillTable(table: Uint16Array, lengths: Uint8Array): void {
  let filled = 0;
  for (let length = 1; length <= MAX_BITS; length++) {
    for (let symbol = 0; symbol < SYMBOLS; symbol++) {
      if ((lengths[symbol >> 1] >> (symbol & 1) * 4 & 15) !== length) continue;
      table.fill(symbol << 4 | length, filled, filled += 1 << (MAX_BITS - length));
    }
  }
  if (filled !== table.length) throw new EvidenceError("compressed data has a bad Huffman table");
}
