// Fifty small hosts on two cores, against the same on one. `taskset` holds the clerk to them too.
import { join } from "node:path";
import { writeFleet } from "../../cases/fleet.ts";
import { cached, type Command, type Measure, probative, ratio, type Row } from "./measure.ts";

export async function benchmark(measure: Measure): Promise<Row[]> {
  const folder = await cached("fleet-50-1", (folder) => writeFleet(folder, 50));
  const on = (name: string, cores: string): Command => ({
    name,
    argv: (scratch) => [
      ...["taskset", "--cpu-list", cores],
      ...probative("fleet", folder, "--demo-key", "--out", join(scratch, "fleet")),
    ],
    exits: [2],
  });
  const two = await measure(on("two cores", "0,1"));
  const one = await measure(on("one core", "0"));
  // 1.7 times as fast.
  return [ratio("time on two cores, for 50 hosts", two, one, 0.588)];
}
