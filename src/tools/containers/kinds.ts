import { hasMagic } from "../../formats/bytes.ts";
import type { EvidenceFile, SourceKind } from "../source.ts";
import { startsSplit } from "./segments.ts";
import { isSelfExtractingZip } from "./self_extracting.ts";

/** Documents and packages that happen to be zips. AFF4 is one too, and is not read as one. */
const NOT_ARCHIVES =
  /\.((doc|dot|xls|xlt|ppt|pot|pps|vsd)[xmb]|od[tspg]|[jwea]ar|apk|ipa|epub|xpi|o?xps|whl|nupkg|vsix|(appx|msix)(bundle)?|thmx|aff4)$/i;

function container(
  kind: string,
  recognise: (file: EvidenceFile, head: Uint8Array) => boolean,
  reader: () => Promise<SourceKind["read"]>,
): SourceKind {
  return {
    kind,
    class: "container",
    container: true,
    recognise,
    read: async (source, context) => (await reader())(source, context),
  };
}

function image(...spec: Parameters<typeof container>): SourceKind {
  return { ...container(...spec), image: true };
}

const e01 = image(
  "e01",
  ({ name }, head) => hasMagic(head, "EVF\t\r\n\xff\0") || /\.e01$/i.test(name),
  async () => (await import("./images.ts")).readEwf,
);

const vhdx = image(
  "vhdx",
  ({ name }, head) => hasMagic(head, "vhdxfile") || /\.vhdx$/i.test(name),
  async () => (await import("./images.ts")).readVhdx,
);

const vhd = image(
  "vhd",
  // A fixed VHD is a raw disk but for its last sector. A small .vhd is VHDL source.
  ({ name, size }, head) =>
    hasMagic(head, "conectix") || (/\.vhd$/i.test(name) && (size === 0 || head.includes(0))),
  async () => (await import("./images.ts")).readVhd,
);

export const split = image(
  "split",
  startsSplit,
  async () => (await import("./images.ts")).readSplit,
);

const zip = container(
  "zip",
  (file, head) =>
    /\.zip$/i.test(file.name) || (hasMagic(head, "PK\x03\x04") && !NOT_ARCHIVES.test(file.name)) ||
    isSelfExtractingZip(file),
  async () => (await import("./archives.ts")).readZip,
);

const gzip = container(
  "gzip",
  (_file, head) => hasMagic(head, "\x1f\x8b\x08"),
  async () => (await import("./archives.ts")).readGzip,
);

const tar = container(
  "tar",
  (_file, head) => hasMagic(head, "ustar", 257),
  async () => (await import("./archives.ts")).readTar,
);

/** These hold a disk, so one in which nothing is recognised is a gap. */
export const diskImages: SourceKind[] = [e01, vhdx, vhd];

/** These can hold anything, and are evidence only when something in them is. */
export const archives: SourceKind[] = [split, zip, gzip, tar];

export const kinds: SourceKind[] = [split, ...diskImages, zip, gzip, tar];
