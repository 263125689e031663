// A whole signed investigation of a system-sized volume, beside tools that only list or hash it.
import { join } from "node:path";
import { investigation, type Measure, memoryLimit, peer, ratio, type Row } from "./measure.ts";
import { cachedSystemVolume } from "./system_volume.ts";

export async function benchmark(measure: Measure): Promise<Row[]> {
  const { image, streams } = await cachedSystemVolume();
  const files = ["$MFT", "$LogFile", "$Extend/$J"].map((name) => join(streams, name));
  const ofStreams = await measure(investigation(streams));
  const ofImage = await measure(investigation(image));
  const mftDump = await measure(peer("mft_dump -o csv", "mft_dump", "-o", "csv", files[0]));
  const fls = await measure(peer("fls -r -m", "fls", "-r", "-m", "C:", image));
  const digest = await measure(
    peer("openssl dgst -sha256", "openssl", "dgst", "-sha256", ...files),
  );
  return [
    ratio("time, streams", ofStreams, mftDump, 0.5),
    ratio("time, streams", ofStreams, digest, 2),
    ratio("time, raw image", ofImage, fls, 0.2),
    memoryLimit("memory, streams", ofStreams, 400),
    memoryLimit("memory, raw image", ofImage, 400),
  ];
}
