import { bufferOf, hex } from "../../formats/bytes.ts";
import type { Context } from "../context.ts";
import {
  defineObservation,
  type Observation,
  type ObservationType,
  type Rows,
} from "../observation.ts";
import { ArgumentError } from "../tool.ts";
import { disk, otherVolume } from "./images.ts";

/** A file, by its path or its entry (an inode, outside NTFS). */
export interface Target {
  path?: string;
  entry?: number;
}

interface Listing {
  path: string;
  recursive: boolean;
  deleted?: boolean;
}

/** Whole seconds since 1970, as a bodyfile counts them. */
interface Period {
  from: number;
  to: number;
}

/** What the disk tools ask of a volume, whichever reader answers. */
export interface Browser {
  info(): Promise<Observation[]>;
  list(listing: Listing): Promise<Rows<Observation>>;
  metadata(target: Target): Promise<Observation>;
  read(
    target: Target,
    stream: string,
    start: number,
    length: number,
  ): Promise<Observation & ContentFields>;
  bodyfile(period?: Period): Promise<Rows<Observation>>;
}

interface ContentFields {
  path: string;
  /** Of the whole file or stream. */
  size: number;
  start: number;
  length: number;
  /** Its clusters may then hold another file's content. */
  deleted: boolean;
  encoding: "utf-8" | "hex";
  content: string;
}

export const fileSystem: ObservationType<Record<string, unknown>> = defineObservation(
  "file-system",
);
export const fileContent: ObservationType<ContentFields> = defineObservation("file-content");
export const bodyLines: ObservationType<{ path: string; lines: string[] }> = defineObservation(
  "bodyfile",
);

/** Bytes as text where that loses nothing, and otherwise in hex. */
export function spell(bytes: Uint8Array): Pick<ContentFields, "length" | "encoding" | "content"> {
  const text = bufferOf(bytes).toString("utf8");
  return /[^\P{Cc}\t\r\n]|\ufffd/u.test(text)
    ? { length: bytes.length, encoding: "hex", content: hex(bytes) }
    : { length: bytes.length, encoding: "utf-8", content: text };
}

export function noSuchFile({ path, entry }: Target): ArgumentError {
  if (path === undefined && entry === undefined) {
    return new ArgumentError("Give `path` or `entry`.");
  }
  const what = entry === undefined ? `"${path}"` : `entry ${entry}`;
  return new ArgumentError(`The volume lists no ${what}. Find files with disk_list_files.`);
}

/** NTFS is read natively, and any other file system through The Sleuth Kit. */
export async function browse(context: Context, volume?: string): Promise<Browser> {
  const { volumes, sources, files } = context.inventory;
  const others = [...sources.values()].filter(({ kind }) => kind === otherVolume);
  const id = volume ?? (volumes.size === 0 && others.length === 1 ? others[0].id : "");
  const file = volumes.has(id) ? undefined : files.get(id);
  if (file && (file.parent?.kind === disk || others.some((other) => other.id === id))) {
    return (await import("./other_browser.ts")).browseOther(context, file);
  }
  return (await import("./ntfs_browser.ts")).browseNtfs(context, context.inventory.volume(volume));
}
