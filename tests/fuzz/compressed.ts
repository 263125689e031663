// NTFS volumes whose files other programs compressed. Neither needs a mount.
import type { Buffer } from "node:buffer";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bytesOf } from "../../cases/windows/fields.ts";
import { WOF_STREAM, WOF_TAG } from "../../src/formats/ntfs/wof.ts";
import { folderWith, run } from "../containers/support.ts";
import { compressedByWimlib } from "../ntfs/support.ts";

const REPARSE_POINT = "0xc0";

/** `copy` writes to the volume's one file, with these options of ntfscp. */
function volume(options: string[], fill: (copy, temp) => void): Buffer {
  using temp = folderWith({ volume: "" });
  truncateSync(temp.join("volume"), 2 * 1024 * 1024);
  run(temp.path, "mkntfs", "-FQq", ...options, "volume");
  fill((bytes: Uint8Array, ...how: string[]) => {
    writeFileSync(join(temp.path, "content"), bytes);
    run(temp.path, "ntfscp", "-q", ...how, "volume", "content", "Security.evtx");
  }, temp);
  return readFileSync(temp.join("volume"));
}

export function withLznt1(log: Uint8Array, clusterSize: number): Buffer {
  return volume(["-C", "-c", String(clusterSize)], (copy) => copy(log));
}

export function withWof(log: Uint8Array, algorithm: 0 | 2 | 3): Buffer {
  return volume([], (copy, temp) => {
    copy(new Uint8Array(log.length));
    copy(compressedByWimlib(temp, log, [4096, 0, 8192, 16384][algorithm]), "-N", WOF_STREAM);
    copy(bytesOf(WOF_TAG, 16, 1, 2, 1, algorithm), "-a", REPARSE_POINT);
  });
}
