import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemVolume } from "../../cases/ntfs/system.ts";
import { writeImage, writeStreams } from "../../cases/ntfs/write.ts";
import { cached } from "./measure.ts";

/** The million-record volume, as a raw image and as a folder of its streams. */
export async function cachedSystemVolume(): Promise<{ image: string; streams: string }> {
  const folder = await cached("system-1", (folder) => {
    const { pc, stomped } = systemVolume();
    writeImage(pc, join(folder, "volume.raw"));
    writeStreams(pc, join(folder, "streams"));
    writeFileSync(join(folder, "stomped.json"), JSON.stringify(stomped, null, 2));
  });
  return { image: join(folder, "volume.raw"), streams: join(folder, "streams") };
}
