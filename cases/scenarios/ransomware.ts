import { BULK_WORK, ENCRYPTIONS, withFiles } from "../ntfs/tampering_cases.ts";
import { writeStreams } from "../ntfs/write.ts";
import type { Scenario } from "./scenario.ts";

export const scenarios: Scenario[] = [{
  name: "ransomware",
  write({ folder, seed }) {
    const { pc, folders, files } = withFiles(seed, "Users/ana/Documents");
    const extension = `x${pc.random.hex(5)}`;
    for (const path of files) ENCRYPTIONS["overwrite and rename"](pc.wait(0.3), path, extension);
    for (const one of folders) pc.create(`${one}/HOW_TO_DECRYPT.txt`, "Pay us");
    writeStreams(pc, folder);
    return [{ kind: "ransomware", subject: { path: /HOW_TO_DECRYPT/ }, verdict: "confirmed" }];
  },
  twin: ({ folder, seed }) => writeStreams(BULK_WORK["an update"](seed), folder),
}];
