import { Machine } from "../ntfs/machine.ts";
import { work } from "../ntfs/everyday.ts";
import { writeStreams } from "../ntfs/write.ts";
import type { Scenario } from "./scenario.ts";

const PROGRAM = "\\ProgramData\\updater.exe";
const CLAIMED = "2019-12-07T09:14:00Z";
const TIMES = { created: CLAIMED, modified: CLAIMED, accessed: CLAIMED };

function morning(seed: number): Machine {
  const pc = new Machine({ seed, start: "2024-03-12T08:00:00Z" });
  work(pc, "Users/ana/Documents", 10);
  return pc;
}

export const scenarios: Scenario[] = [{
  name: "timestomp",
  write({ folder, seed }) {
    const pc = morning(seed);
    pc.create(PROGRAM, "MZ");
    pc.wait(140).setTimes(PROGRAM, TIMES);
    writeStreams(pc, folder);
    return [{ kind: "timestomp", subject: { path: PROGRAM }, verdict: "confirmed" }];
  },
  twin({ folder, seed }) {
    const pc = morning(seed);
    pc.copyIn(PROGRAM, "MZ", { modified: CLAIMED });
    writeStreams(pc, folder);
  },
}];
