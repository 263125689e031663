import { type Algorithm, startDigest } from "../../crypto/digest.ts";
import { type ByteSource, EvidenceError } from "../../evidence/byte_source.ts";
import { scan } from "../../evidence/scan.ts";
import { concat, missing } from "../../evidence/stitch.ts";
import { type EwfImage, openEwf } from "../../formats/ewf/image.ts";
import { segmentNumber } from "../../formats/ewf/segment.ts";
import { openVhd, type VirtualDisk } from "../../formats/vhd/vhd.ts";
import { openVhdx } from "../../formats/vhd/vhdx.ts";
import type { Context } from "../context.ts";
import type { EvidenceFile, Reading, Source } from "../source.ts";
import { splitNames } from "./segments.ts";

export async function readEwf(source: Source, context: Context): Promise<Reading<null>> {
  const number = segmentNumber(source.bytes);
  if (number !== 1) {
    throw new EvidenceError(
      `it is segment ${number} of an image whose first is missing or damaged: ` +
        "put all segments in one folder",
    );
  }
  const parts: EvidenceFile[] = [];
  const image = await openEwf(ownName(source), source.bytes, async (name) => {
    const part = context.inventory.sibling(source.file, name);
    if (part) parts.push(part);
    return await part?.open();
  });
  const note = context.job.hashImages ? await compareHashes(image, context) : undefined;
  return { ...holding("disk", image.media), problems: image.problems, note, parts };
}

export function readVhd({ bytes }: Source): Promise<Reading<null>> {
  return virtual(openVhd(bytes));
}

export function readVhdx({ bytes }: Source): Promise<Reading<null>> {
  return virtual(openVhdx(bytes));
}

/** `pc.001`, `pc.002`… or `pc.aa`, `pc.ab`…, as the one file that they were cut from. */
export async function readSplit(source: Source, context: Context): Promise<Reading<null>> {
  const beside = (name: string): EvidenceFile | undefined =>
    context.inventory.sibling(source.file, name);
  const names = splitNames(ownName(source), (name) => beside(name) !== undefined);
  const files = [source.file, ...names.slice(1).map(beside)];
  const parts = files.slice(1).filter((part) => part !== undefined);
  const stride = parts.reduce((most, { size }) => Math.max(most, size), source.bytes.size);
  const problems: string[] = [];
  const pieces = [];
  for (const [index, file] of files.entries()) {
    if (file) pieces.push(index === 0 ? source.bytes : await file.open());
    const lacking = index === files.length - 1 ? 0 : stride - (file?.size ?? 0);
    if (lacking === 0) continue;
    const fault = file ? "is cut short" : "is missing: put all segments in one folder";
    problems.push(`segment ${names[index]} ${fault}`);
    pieces.push(missing(lacking, problems.at(-1)!));
  }
  const stem = names[0].slice(0, names[0].lastIndexOf("."));
  return { ...holding(stem || "disk", concat(pieces)), problems, parts };
}

function ownName({ id }: Source): string {
  return id.slice(id.lastIndexOf("/") + 1);
}

function holding(name: string, bytes: ByteSource): Reading<null> {
  return { value: null, records: 1, members: [{ name, size: bytes.size, open: () => bytes }] };
}

function virtual({ disk, problems }: VirtualDisk): Promise<Reading<null>> {
  return Promise.resolve({ ...holding("disk", disk), problems });
}

/** Says which stored hashes the media still has. Any that it has not joins the image's problems. */
async function compareHashes(image: EwfImage, context: Context): Promise<string | undefined> {
  const stored = Object.entries(image.hashes).filter(([, hash]) => hash)
    .map(([name, hash]) => ({ name, hash, digest: startDigest(name as Algorithm) }));
  if (stored.length === 0) return "it stores no hash to compare";
  try {
    await scan(
      image.media,
      (chunk) => stored.forEach(({ digest }) => digest.update(chunk)),
      context,
    );
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    return void image.problems.push(`its stored hash cannot be checked: ${error.message}`);
  }
  const matches = [];
  for (const { name, hash, digest } of stored) {
    const [actual, what] = [digest.digest("hex"), `its stored ${name.toUpperCase()} ${hash}`];
    if (actual === hash) matches.push(`${what} matches`);
    else image.problems.push(`${what} does not match: the media has ${actual}`);
  }
  return matches.join("; ") || undefined;
}
