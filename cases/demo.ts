// Writes cases/demo/, the evidence that `deno task investigate` examines when it is given none.
import { join } from "node:path";
import { Machine, type Subject } from "./ntfs/machine.ts";
import { writeImage } from "./ntfs/write.ts";

export interface Demo {
  stomped: Subject[];
  /** Odd, and agreed on by a second source, but the volume cannot show that it was forged. */
  anomaly: Subject;
  copy: Subject;
}

const PROGRAM = "MZ This stands in for a program, and does nothing.";

/** A morning on a finance workstation, on a volume small enough to keep in the repository. */
export function writeDemo(folder: string): Demo {
  const pc = new Machine({
    seed: 2024,
    start: "2023-09-04T07:41:12Z",
    logSize: 192 * 1024,
    logVersion: "1.1",
  });
  pc.longAgo(() => {
    pc.create("Windows/System32/drivers/etc/hosts", "127.0.0.1 localhost\r\n");
    pc.makeFolder("ProgramData");
    pc.makeFolder("Users/mara/Desktop");
    pc.makeFolder("Users/mara/Downloads");
    pc.at("2024-01-15T14:02:37Z").create("Users/mara/Documents/budget.csv", "item,cost\r\n");
  });

  // A copy's modified time goes backwards too.
  pc.at("2024-03-12T08:55:03Z").create("Users/mara/Documents/agenda.txt", "Close the quarter\r\n");
  const copy = pc.at("2024-03-12T09:04:41Z")
    .copy("Users/mara/Documents/budget.csv", "Users/mara/Desktop/budget.csv");

  // A program arrives alone, and already claims to date from a whole second years ago.
  const claimed = "2018-06-01T12:00:00Z";
  const anomaly = pc.at("2024-03-12T09:31:18Z").copyIn("Users/mara/Downloads/viewer.exe", PROGRAM, {
    created: claimed,
    modified: claimed,
    accessed: claimed,
  });

  // Two files are dropped, and backdated later: one through SetFileTime, one through the native API.
  const library = pc.at("2024-03-12T09:33:52Z").create("Windows/System32/wlanhlp32.dll", PROGRAM);
  const service = pc.wait(9).create("ProgramData/updater.exe", PROGRAM);
  const first = "2019-12-07T09:08:00Z";
  pc.at("2024-03-12T09:36:27Z")
    .setTimes(library.path, { created: first, modified: first, accessed: first });
  const second = "2021-05-14T16:20:00Z";
  pc.at("2024-03-12T09:37:05Z")
    .setTimes(service.path, {
      created: second,
      modified: second,
      changed: second,
      accessed: second,
    });

  pc.at("2024-03-12T10:12:30Z").write("Users/mara/Documents/agenda.txt", "Quarter closed\r\n");
  writeImage(pc, join(folder, "workstation.raw"));
  return { stomped: [library, service], anomaly, copy };
}

if (import.meta.main) writeDemo(join(import.meta.dirname!, "demo"));
