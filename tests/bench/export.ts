// The timeline of a system-sized volume, beside a tool that lists only its $MFT. Both write a file.
import { join } from "node:path";
import { investigate } from "../../src/clerk/investigate.ts";
import { tempFolder } from "../support/temp.ts";
import { type Measure, memoryLimit, probative, ratio, type Row } from "./measure.ts";
import { cachedSystemVolume } from "./system_volume.ts";

export async function benchmark(measure: Measure): Promise<Row[]> {
  const { streams } = await cachedSystemVolume();
  using temp = tempFolder();
  const { folder } = await investigate({ evidence: streams, demoKey: true, out: temp.join("run") });
  const mftDump = await measure({
    name: "mft_dump -o csv",
    argv: (scratch) => ["mft_dump", "-o", "csv", "-f", join(scratch, "out"), join(streams, "$MFT")],
  });
  const rows: Row[] = [];
  for (const format of ["timeline-csv", "timesketch", "bodyfile"]) {
    const options = ["--demo-key", "--evidence", streams, "--format", format];
    const ours = await measure({
      name: `export --format ${format}`,
      argv: (scratch) => probative("export", folder, ...options, "--out", join(scratch, "out")),
    });
    rows.push(
      ratio(`time, ${format}`, ours, mftDump, 1),
      memoryLimit(`memory, ${format}`, ours, 600),
    );
  }
  return rows;
}
