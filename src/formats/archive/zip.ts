import { constants, crc32, inflateRawSync } from "node:zlib";
import * as zip from "@zip.js/zip.js/index.min.js";
import {
  type ByteSource,
  EvidenceError,
  read,
  readExactly,
  slice,
  UnsupportedError,
} from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../bytes.ts";

const STORED = 0;
const DEFLATE = 8;
const DEFLATE64 = 9;
/** Up to this size an entry is handled in one step, which spares a stream's set-up. */
const SMALL = 64 * 1024 * 1024;

zip.configure({ useWebWorkers: false, chunkSize: 64 * 1024 });

/** A member that is neither compressed nor encrypted, and is read where it lies. */
interface Stored {
  inPlace(): ByteSource;
}

interface Packed {
  head(length: number): Uint8Array | Promise<Uint8Array>;
  /** Gives `write` all its bytes in order, and checks them. */
  extract(write: (chunk: Uint8Array) => void): void | Promise<void>;
}

type ZipEntry = { name: string; size: number } & (Stored | Packed);

/** The files of a zip archive. */
export async function listZip(source: ByteSource, password?: string): Promise<ZipEntry[]> {
  const reader = new zip.Reader(source);
  reader.size = source.size;
  reader.readUint8Array = (offset, length) => Promise.resolve(read(source, offset, length));
  const options = { password, checkCrc32: true, filenameValidation: "tolerant" } as const;
  const entries: ZipEntry[] = [];
  let unlocked = false;
  try {
    for await (const entry of new zip.ZipReader(reader, options).getEntriesGenerator()) {
      if (entry.directory) continue;
      if (entry.encrypted && !unlocked) {
        await entry.getData(new WritableStream(), { checkPasswordOnly: true });
        unlocked = true;
      }
      entries.push(isSimple(entry) ? simpleEntry(source, entry) : streamedEntry(entry));
    }
  } catch (error) {
    explain(error as Error);
  }
  return entries;
}

function isSimple({ encrypted, compressionMethod, uncompressedSize }: zip.FileEntry): boolean {
  return !encrypted &&
    (compressionMethod === STORED || (compressionMethod === DEFLATE && uncompressedSize <= SMALL));
}

/** It keeps a few numbers and not the library's entry, which weighs about 10 KB. */
function simpleEntry(source: ByteSource, entry: zip.FileEntry): ZipEntry {
  const { filename: name, uncompressedSize: size, offset, compressedSize, crc32: crc } = entry;
  const data = (): ByteSource => dataOf(source, offset, compressedSize);
  const checked = (bytes: Uint8Array): Uint8Array => {
    if (bytes.length === size && crc32(bytes) === crc) return bytes;
    throw new EvidenceError("it is damaged in the zip: it fails its checksum");
  };
  if (entry.compressionMethod === STORED) {
    const inPlace = (): ByteSource => {
      if (size <= SMALL) checked(read(data(), 0, size));
      return data();
    };
    return { name, size, inPlace };
  }
  return {
    name,
    size,
    // Deflate never makes data much longer, so this much of it holds the whole head.
    head: (length) =>
      inflate(read(data(), 0, length + 1024), { finishFlush: constants.Z_SYNC_FLUSH })
        .subarray(0, length),
    extract: (write) =>
      write(checked(inflate(read(data()), { maxOutputLength: size + 1, chunkSize: size + 64 }))),
  };
}

function streamedEntry(entry: zip.FileEntry): ZipEntry {
  return {
    name: entry.filename,
    size: entry.uncompressedSize,
    head: (length) => streamedHead(entry, length),
    extract: (write) => stream(entry, write),
  };
}

function dataOf(source: ByteSource, offset: number, compressedSize: number): ByteSource {
  const header = new Struct(readExactly(source, offset, 30, "its zip header"), "zip header");
  if (!hasMagic(header.bytes, "PK\x03\x04")) throw new EvidenceError("its zip header is damaged");
  return slice(source, offset + 30 + header.u16(26) + header.u16(28), compressedSize);
}

function inflate(bytes: Uint8Array, options: Parameters<typeof inflateRawSync>[1]): Uint8Array {
  try {
    return inflateRawSync(bytes, options);
  } catch (error) {
    return explain(error as Error);
  }
}

async function stream(entry: zip.FileEntry, write: (chunk: Uint8Array) => void): Promise<void> {
  if (![STORED, DEFLATE, DEFLATE64].includes(entry.compressionMethod)) {
    throw new UnsupportedError(
      `zip compression method ${entry.compressionMethod} is not read: unpack it with \`7z x\``,
    );
  }
  let left = entry.uncompressedSize;
  const sink = new WritableStream<Uint8Array>({
    write(chunk): void {
      left -= chunk.length;
      if (left < 0) throw new EvidenceError("it expands past the size that the zip gives for it");
      write(chunk);
    },
  });
  await entry.getData(sink).catch(explain);
}

async function streamedHead(entry: zip.FileEntry, length: number): Promise<Uint8Array> {
  const head = new Uint8Array(length);
  let filled = 0;
  try {
    await stream(entry, (chunk) => {
      const part = chunk.subarray(0, length - filled);
      head.set(part, filled);
      // A stream is stopped by throwing.
      if ((filled += part.length) === length) throw new EvidenceError("the head is whole");
    });
  } catch (error) {
    if (filled < length) throw error;
  }
  return head.subarray(0, filled);
}

function explain(error: Error): never {
  // An error with a system code, such as a full disk, says nothing about the zip.
  if (error instanceof EvidenceError || /os error/.test(error.message)) throw error;
  switch (error.message) {
    case zip.ERR_ENCRYPTED:
      throw new UnsupportedError("it is encrypted: give its password with --password-file");
    case zip.ERR_INVALID_PASSWORD:
      throw new EvidenceError("it is encrypted, and the password that was given does not open it");
    case zip.ERR_SPLIT_ZIP_FILE:
      throw new UnsupportedError("it is one part of a spanned zip: unpack it with `7z x`");
    case zip.ERR_EOCDR_NOT_FOUND:
    case zip.ERR_BAD_FORMAT:
      throw new EvidenceError(
        "the zip is cut short: its directory is missing. Copy it again, or salvage it with `7z x`",
      );
    default:
      throw new EvidenceError(`the zip is damaged: ${error.message || "it does not inflate"}`);
  }
}
