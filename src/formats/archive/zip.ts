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

export interface ZipEntry {
  name: string;
  size: number;
  /** Its bytes where they lie, when it is neither compressed nor encrypted. */
  inPlace?(): ByteSource;
  head(length: number): Promise<Uint8Array>;
  /** Gives `write` all its bytes in order, and checks them. */
  extract(write: (chunk: Uint8Array) => void): Promise<void>;
}

/** The files of a zip archive. */
export async function listZip(source: ByteSource, password?: string): Promise<ZipEntry[]> {
  const reader = new zip.Reader(source);
  reader.size = source.size;
  reader.readUint8Array = (offset, length) => Promise.resolve(read(source, offset, length));
  const options = { password, checkCrc32: true, filenameValidation: "tolerant" } as const;
  const entries = await new zip.ZipReader(reader, options).getEntries().catch(explain);
  const files = entries.filter((entry): entry is zip.FileEntry => !entry.directory);
  const locked = files.find(({ encrypted }) => encrypted);
  await locked?.getData(new WritableStream(), { checkPasswordOnly: true }).catch(explain);
  return files.map((entry) => entryOf(source, entry));
}

function entryOf(source: ByteSource, entry: zip.FileEntry): ZipEntry {
  const size = entry.uncompressedSize;
  const method = entry.encrypted ? undefined : entry.compressionMethod;
  const checked = (bytes: Uint8Array): Uint8Array => {
    if (bytes.length === size && crc32(bytes) === entry.crc32) return bytes;
    throw new EvidenceError("it is damaged in the zip: it fails its checksum");
  };
  const inPlace = (): ByteSource => {
    const bytes = dataOf(source, entry);
    if (size <= SMALL) checked(read(bytes, 0, size));
    return bytes;
  };
  return {
    name: entry.filename,
    size,
    inPlace: method === STORED ? inPlace : undefined,
    async head(length: number): Promise<Uint8Array> {
      if (method === STORED) return read(dataOf(source, entry), 0, length);
      if (method !== DEFLATE) return await streamedHead(entry, length);
      // Deflate never makes data much longer, so this much of it holds the whole head.
      const start = read(dataOf(source, entry), 0, length + 1024);
      return inflate(start, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, length);
    },
    async extract(write: (chunk: Uint8Array) => void): Promise<void> {
      if (method !== DEFLATE || size > SMALL) return await stream(entry, write);
      const options = { maxOutputLength: size + 1, chunkSize: size + 64 };
      write(checked(inflate(read(dataOf(source, entry)), options)));
    },
  };
}

function dataOf(source: ByteSource, { offset, compressedSize }: zip.FileEntry): ByteSource {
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
