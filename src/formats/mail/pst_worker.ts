// Outlook's PST and OST files ([MS-PST]), through pst-extractor, which trusts what it reads.
import { Buffer } from "node:buffer";
import { PSTFile, type PSTFolder, type PSTMessage } from "pst-extractor";
import type { PSTObject } from "pst-extractor/dist/PSTObject.class.js";
import { PSTUtil } from "pst-extractor/dist/PSTUtil.class.js";
import { EvidenceError, read } from "../../evidence/byte_source.ts";
import { openFile } from "../../evidence/file.ts";
import { produce, reasonOf } from "../contained.ts";
import { formatTime, fromUnixMilliseconds } from "../time.ts";
import type { Attachment } from "./attachment.ts";
import type { Heading } from "./heading.ts";
import {
  type Alias,
  aliasesIn,
  BY_VALUE,
  EMBEDDED,
  filesIn,
  headingOfItem,
  MAX_DEPTH,
  type Properties,
} from "./outlook.ts";

const NODE_TYPE = 0x1f;
const FOLDER = 0x02;
const MESSAGE = 0x04;
const PAGE = 4096;
const MAX_PAGES = 4096;
const MAX_ATTACHMENT = 160 * 1024 * 1024;

/** One item, by its node id. It has no heading if it could not be read. */
export interface Item {
  node: number;
  heading?: Heading;
  attachments?: Attachment[];
  aliases?: Alias[];
  faults: string[];
}

let faults: string[] = [];
// The library prints some faults and goes on, and stdout carries the agent's messages.
console.log = console.error = (said: unknown): void => {
  if (!String(said).includes("unknown message type")) faults.push("part of an item is damaged");
};

// In a 32-bit PST it compares two 64-bit integers with `>`, which would compare them as text.
const integers = Object.getPrototypeOf(PSTUtil.convertLittleEndianBytesToLong(Buffer.alloc(1)));
integers.valueOf = integers.toNumber;

produce<Item>(function* (path) {
  const file = open(path);
  // A walk that fails keeps the nodes that it had reached, and a second call gives those.
  tried(() => file.getChildDescriptorTree());
  const nodes = [...file.getChildDescriptorTree().values()].flat();
  yield { node: 0, faults };
  const byId = new Map(nodes.map((node) => [node.descriptorIdentifier, node]));
  const folders = new Map<number, string>();

  function folderOf(id: number): string {
    const node = byId.get(id);
    if (folders.has(id) || !node || (id & NODE_TYPE) !== FOLDER) return folders.get(id) ?? "";
    folders.set(id, "");
    const { displayName } = PSTUtil.detectAndLoadPSTObject(file, node) as PSTFolder;
    folders.set(id, `${folderOf(node.parentDescriptorIndexIdentifier)}/${displayName}`);
    return folders.get(id)!;
  }

  // Every message node is read, so one whose folder has lost its table is still found.
  for (const [id, node] of [...byId].sort(([a], [b]) => a - b)) {
    if ((id & NODE_TYPE) !== MESSAGE) continue;
    const item: Item = { node: id, faults: faults = [] };
    const folder = tried(() => folderOf(node.parentDescriptorIndexIdentifier)) ?? "";
    tried(() => {
      const message = PSTUtil.detectAndLoadPSTObject(file, node) as PSTMessage;
      const [properties, recipients] = [propertiesOf(message), recipientsOf(message)];
      item.heading = { ...headingOfItem(properties, recipients, folder), folder };
      item.aliases = aliasesIn(properties, recipients);
      item.attachments = attachmentsOf(message, node, 0);
    });
    yield item;
  }
});

/** Has the library read through a `ByteSource`, and from a kept page: it reads a few bytes a time. */
function open(path: string): PSTFile {
  const source = openFile(path);
  const pages = new Map<number, Uint8Array>();
  Object.assign(PSTFile.prototype, {
    readSync(buffer: Buffer, length: number, position: number): number {
      if (position >= source.size) throw new Error("it points past the end of the file");
      const at = position % PAGE;
      if (at + length > PAGE) return source.readInto(buffer.subarray(0, length), position);
      if (pages.size > MAX_PAGES) pages.clear();
      const page = pages.getOrInsertComputed(position - at, (start) => read(source, start, PAGE));
      buffer.set(page.subarray(at, at + length));
      return length;
    },
  });
  try {
    return new PSTFile(Buffer.alloc(0));
  } catch (error) {
    throw new EvidenceError(`it cannot be opened as a PST: ${reasonOf(error)}`);
  }
}

function tried<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    faults.push(`an item is not read whole: ${reasonOf(error).replace(/\d{3,}/g, "…")}`);
  }
}

function recipientsOf(message: PSTMessage): Properties[] {
  return Array.from(
    { length: message.numberOfRecipients },
    (_, index) => message.getRecipient(index),
  ).filter((recipient) => recipient !== null).map(propertiesOf);
}

function propertiesOf(object: PSTObject): Properties {
  return {
    text: (id) => object["getStringItem"](id),
    time(id): string | null {
      const milliseconds = object.getDateItem(id)?.getTime() ?? 0;
      return milliseconds > 0 ? formatTime(fromUnixMilliseconds(milliseconds)) : null;
    },
  };
}

function attachmentsOf(message: PSTMessage, node: unknown, depth: number): Attachment[] {
  if (depth > MAX_DEPTH) throw new Error("messages are nested too deep");
  return Array.from({ length: message.numberOfAttachments }, (_, index) =>
    tried(() => {
      const attached = message.getAttachment(index);
      if (attached.attachMethod === EMBEDDED) {
        // The library opens a forwarded message only when it is told the node that holds it.
        const inner = Object.assign(attached, { descriptorIndexNode: node }).embeddedPSTMessage;
        return attachmentsOf(inner!, node, depth + 1);
      }
      const stream = attached.fileInputStream;
      if (!stream && attached.attachMethod !== BY_VALUE) return [];
      const size = stream?.length.toNumber() ?? 0;
      if (size > MAX_ATTACHMENT) throw new Error("an attachment is too large to hash");
      const bytes = Buffer.alloc(size);
      if (size > 0) stream!.readCompletely(bytes);
      return filesIn(propertiesOf(attached), bytes, (cause) => faults.push(cause));
    }) ?? []).flat();
}
