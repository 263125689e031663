// Seeded changes to a valid file, aimed at its lengths, counts and offsets.
import { Buffer, isUtf8 } from "node:buffer";
import type { Random } from "../../cases/ntfs/random.ts";
import { CHECKSUMS } from "./checksums.ts";

/** What structures start with, or have near their start. The empty one is the file's own start. */
const SIGNATURES = [
  ...Object.keys(CHECKSUMS),
  ...["", "NTFS    ", "FILE", "INDX", "RSTR", "RCRD", "metadata", "PK\x01\x02", "PK\x03\x04"],
  ...["PK\x05\x06", "**\0\0", "\x0f\x01\x01\0", "hbin", "\xffnk", "\xffvk", "\xfflh", "10ts", "MZ"],
  ...["PE\0\0", "L\0\0\0\x01\x14", "R\0o\0o\0t\0", "\x80\0\0\0H\0\0\0\x01", "\xa0\0\0\0P\0\0\0"],
];

const WORDS = [
  ...["", "0", "-1", "1.5", "1e999", "NaN", "null", "true", "[]", "{}", "[null]", '""', "0x"],
  ...["4294967296", "9007199254740993", "9".repeat(30), "__proto__", "constructor", "toString"],
  ...["0000-00-00 00:00:00", "9999-12-31T23:59:59Z", "1600-01-01 00:00:00", "2024-02-30T25:61:61Z"],
  ...['"', "\\", "\0", "\r", "\n", ",", "|", "%", "*", "(", "<", "&#x110000;", "\\ud800", "\xff"],
];

const BRACKETS = [["[", "]"], ['{"a":', "}"], ["(", ")"], ["<a>", "</a>"]];
const RUN = 200_000;

/** Gives a function that makes another mutant of `valid` at each call. */
export function mutator(valid: Buffer): (random: Random) => Buffer {
  const wide = valid[0] === 0xff && valid[1] === 0xfe;
  if (!wide && (valid.includes(0) || !isUtf8(valid))) return binaryMutator(valid);
  const encoding = wide ? "utf16le" : "latin1";
  return (random) => {
    let text = valid.toString(encoding);
    for (let edits = 2 ** random.between(0, 3); edits > 0; edits--) text = editText(text, random);
    return Buffer.from(text, encoding);
  };
}

function editText(text: string, random: Random): string {
  const pattern = random.pick([/\w+/g, /\d+/g, /"[^"\n]*"/g, /[^,|\t\r\n]+/g, /\W/g, /.+\r?\n?/g]);
  const tokens = [...text.matchAll(pattern)];
  if (tokens.length === 0) return text;
  const { 0: token, index } = random.pick(tokens);
  const roll = random.next();
  if (roll < 0.02) return text.slice(0, index);
  // A long run finds the patterns that backtrack and the descents that have no floor.
  if (roll < 0.2 && text.length < RUN) {
    const marks = [..."a1 \n", ...new Set(text.match(/\W/g))];
    const motif = Array.from({ length: random.between(1, 4) }, () => random.pick(marks)).join("");
    const piece = random.pick([token, motif, motif]);
    const at = index + random.between(0, 1);
    return text.slice(0, at) + piece.repeat(RUN / piece.length) + text.slice(at);
  }
  if (roll < 0.25 && text.length < RUN) {
    const [open, close] = random.pick(BRACKETS).map((bracket) => bracket.repeat(RUN / 10));
    return text.slice(0, index) + open + token + close + text.slice(index + token.length);
  }
  const word = random.chance(0.3) ? random.pick(tokens)[0] : random.pick(WORDS);
  const kept = token.startsWith('"') && random.chance(0.5) ? `"${word}"` : word;
  if (roll > 0.95 && kept.length < 100) return text.replaceAll(token, () => kept);
  return text.slice(0, index) + kept + text.slice(index + token.length);
}

function binaryMutator(valid: Buffer): (random: Random) => Buffer {
  const found = SIGNATURES.map((signature) => ({ signature, places: placesOf(signature, valid) }))
    .filter(({ places }) => places.length > 0);
  const filled = [];
  for (let at = 0; at + 4 <= valid.length; at += 4) {
    // An unused $LogFile is all ones, and would draw most of the edits.
    const isFiller = at > 0 && valid.readBigInt64LE(at - 4) === -1n;
    if (valid.readInt32LE(at) && !isFiller) filled.push(at);
  }
  if (filled.length === 0) filled.push(0);
  const place = (random: Random): number =>
    random.chance(0.5) ? random.pick(filled) + random.pick([0, 0, 0, 1, 2, 3]) : (
      random.pick(random.pick(found).places) + random.between(0, 2 ** random.between(4, 9))
    );
  return (random) => {
    const bytes = Buffer.alloc(valid.length, valid);
    for (let edits = 2 ** random.between(0, 5); edits > 0; edits--) {
      editField(bytes, place(random), place(random), random);
    }
    for (const { signature, places } of random.chance(0.9) ? found : []) {
      for (const at of places) {
        try {
          CHECKSUMS[signature]?.(bytes.subarray(at), valid.subarray(at));
        } catch (error) {
          // The signature was there by chance, too near the end to be that structure.
          if (!(error instanceof RangeError)) throw error;
        }
      }
    }
    return random.chance(0.08) ? bytes.subarray(0, place(random)) : bytes;
  };
}

function editField(bytes: Buffer, at: number, other: number, random: Random): void {
  const width = random.pick([1, 2, 2, 4, 4, 4, 8]);
  if (random.chance(0.8)) at -= at % width;
  if (Math.max(at, other) + 8 > bytes.length) return;
  // Another place's bytes make loops and duplicates of what is valid in itself.
  if (random.chance(0.15)) return void bytes.copy(bytes, at, other, other + width ** 2);
  const [old, top] = [bytes.readBigUInt64LE(at), 1n << BigInt(8 * width - 1)];
  const power = 1n << BigInt(random.between(0, 8 * width - 1));
  const step = BigInt(random.between(-16, 16));
  const choices = [0n, 1n, -1n, top, top - 1n, power, old ^ power, old + step, old * 2n, step];
  const field = Buffer.alloc(8);
  field.writeBigUInt64LE(BigInt.asUintN(64, random.pick([...choices, BigInt(bytes.length - at)])));
  bytes.set(random.chance(0.1) ? field.subarray(0, width).reverse() : field.subarray(0, width), at);
}

function placesOf(signature: string, bytes: Buffer): number[] {
  if (signature === "") return [0];
  const places = [];
  for (let at = -1; (at = bytes.indexOf(signature, at + 1, "latin1")) >= 0;) places.push(at);
  return places;
}
