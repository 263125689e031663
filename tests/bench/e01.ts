// The system-sized volume as an E01, and one small volume in a small E01 and in a large one.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { systemVolume } from "../../cases/ntfs/system.ts";
import { writeImage } from "../../cases/ntfs/write.ts";
import { which } from "../support/needs.ts";
import { cached, investigation, type Measure, peer, ratio, type Row } from "./measure.ts";
import { cachedSystemVolume } from "./system_volume.ts";

export async function benchmark(measure: Measure): Promise<Row[]> {
  if (!which("ewfacquire")) {
    const absent = { name: "ewfacquire", missing: "ewfacquire" };
    return [ratio("time", absent, absent, 0.5)];
  }
  const { image } = await cachedSystemVolume();
  const folder = await cached("e01-1", (folder) => {
    acquire(image, join(folder, "system"));
    for (const [name, pageFile] of [["small", 2 ** 20], ["large", 2 ** 33]] as const) {
      const { pc } = systemVolume(20_000);
      const raw = join(folder, "volume.raw");
      pc.create("pagefile.sys", pageFile);
      writeImage(pc, raw);
      acquire(raw, join(folder, name));
      rmSync(raw);
    }
  });
  const system = join(folder, "system.E01");
  const ours = await measure(investigation(system));
  const fls = await measure(peer("fls -r -m", "fls", "-r", "-m", "C:", system));
  const small = await measure(investigation(join(folder, "small.E01")));
  const large = await measure(investigation(join(folder, "large.E01")));
  return [
    ratio("time", ours, fls, 0.5),
    ratio("memory, with 8 GiB more in the image", large, small, 1.1, "memory"),
  ];
}

function acquire(image: string, target: string): void {
  execFileSync("ewfacquire", ["-u", "-q", "-c", "deflate:fast", "-t", target, image]);
}
