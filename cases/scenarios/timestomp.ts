// Times that were forged, and times that only look so.
import { creationTimeChanged } from "../evtx/events.ts";
import { formatTime, TICKS_PER_SECOND } from "../../src/formats/time.ts";
import { userAssist } from "../windows/registry.ts";
import type { Scenario } from "./scenario.ts";
import { HOME, label, onWorkstation, type Workstation } from "./workstation.ts";

const TOOL = `${HOME}\\Documents\\Tools\\sync.exe`;
const DOCUMENT = `${HOME}\\Documents\\contract.docx`;
const LONG_AGO = "2019-12-07T09:14:00Z";
const NEXT_WEEK = "2024-03-19T10:15:27.4418213Z";
/** A time after the evidence ends shows in $MFT alone. */
const POSTDATED = label("anomaly", "timestomp", TOOL);

function stamp(pc: Workstation, time: string | bigint): void {
  pc.wait(120).disk.setTimes(TOOL, { created: time, modified: time, accessed: time });
}

function backdateDocument(pc: Workstation, seconds: number): void {
  pc.disk.create(DOCUMENT, 900);
  const { created, modified } = pc.disk.times(DOCUMENT);
  pc.open({
    path: `C:${DOCUMENT}`,
    size: 900,
    created: formatTime(created),
    modified: formatTime(modified),
  });
  pc.wait(3600).disk.setTimes(DOCUMENT, {
    modified: modified - BigInt(seconds) * TICKS_PER_SECOND,
  });
}

/** The program is replaced by a newer one, which is used in its turn. */
function update(pc: Workstation): void {
  pc.drop(TOOL).run(TOOL).wait(3600).delete(TOOL).wait(60).drop(TOOL).run(TOOL);
}

function overwrite(pc: Workstation): void {
  pc.drop(TOOL).run(TOOL).wait(3600).disk.write(TOOL, "MZ A newer build.");
}

export const scenarios: Scenario[] = [
  onWorkstation({
    name: "timestomp, journaled",
    write(pc) {
      stamp(pc.drop(TOOL).run(TOOL), LONG_AGO);
      return [label("confirmed", "timestomp", TOOL), label("anomaly", "causality", TOOL)];
    },
    twin(pc) {
      pc.disk.copyIn(TOOL, "MZ", { modified: LONG_AGO });
      pc.run(TOOL);
    },
  }),
  onWorkstation({
    name: "timestomp, with BAM",
    without: ["journals", "security", "sysmon"],
    write(pc) {
      stamp(pc.drop(TOOL).run(TOOL), NEXT_WEEK);
      return [label("confirmed", "causality", TOOL), POSTDATED];
    },
    twin: update,
  }),
  onWorkstation({
    name: "timestomp, without BAM",
    without: ["journals", "security", "sysmon", "bam"],
    write(pc) {
      stamp(pc.drop(TOOL).run(TOOL), NEXT_WEEK);
      return [label("provisional", "causality", TOOL), POSTDATED];
    },
    twin: overwrite,
  }),
  onWorkstation({
    name: "timestomp, seen by Sysmon",
    without: ["journals"],
    // The move hides it from the timestomp rule, so only the contradiction is reported.
    floor: { recall: 0.5 },
    write(pc) {
      const from = formatTime(pc.drop(TOOL).run(TOOL).disk.times(TOOL).created);
      stamp(pc, NEXT_WEEK);
      // A move copies the forged times into $FILE_NAME, so $MFT keeps nothing of the true ones.
      pc.disk.rename(pc.disk.rename(TOOL, `${HOME}\\sync.exe`).path, TOOL);
      const image = "C:\\Windows\\System32\\cmd.exe";
      pc.events.push(
        creationTimeChanged({ time: pc.now, image, path: `C:${TOOL}`, from, to: NEXT_WEEK }),
      );
      return [label("confirmed", "causality", TOOL), POSTDATED];
    },
    twin: update,
  }),
  onWorkstation({
    name: "timestomp, from a neighbour",
    without: ["journals"],
    // With no journal, nothing tells it from a file that was moved here with its own times.
    floor: { recall: 0 },
    write(pc) {
      const library = "\\Windows\\System32\\wlanhlp32.dll";
      const dropped = library.replace("System32", "Temp");
      pc.drop(dropped).disk.setTimes(dropped, pc.disk.times("\\Windows\\System32\\notepad.exe"));
      pc.disk.rename(dropped, library);
      return [label("anomaly", "timestomp", library)];
    },
    twin: (pc) => void pc.drop("\\Windows\\System32\\wlanhlp32.dll"),
  }),
  onWorkstation({
    name: "time, across midnight",
    start: "2023-12-31T23:45:00Z",
    without: ["journals"],
    write(pc) {
      pc.disk.at("2023-12-31T23:59:30Z");
      stamp(pc.drop(TOOL).run(TOOL), "2024-01-01T00:20:11.5210944Z");
      return [label("confirmed", "causality", TOOL)];
    },
    twin(pc) {
      pc.disk.at("2023-12-31T23:59:58Z");
      pc.drop(TOOL).run(TOOL);
    },
  }),
  onWorkstation({
    name: "time, daylight saving",
    start: "2024-03-31T00:30:00Z",
    without: ["journals"],
    write(pc) {
      backdateDocument(pc, 9 * 86_400 + 1234);
      return [label("anomaly", "causality", DOCUMENT)];
    },
    // A sync program sets the time that a FAT drive reports once the clocks have changed.
    twin: (pc) => backdateDocument(pc, 3600),
  }),
  onWorkstation({
    name: "time, zero and far future",
    without: ["journals"],
    write(pc) {
      stamp(pc.drop(TOOL).run(TOOL), "+030000-01-01T00:00:00.1234567Z");
      return [label("confirmed", "causality", TOOL), POSTDATED];
    },
    twin(pc) {
      // Reproducible builds are dated to the epoch, and some artifacts keep no time at all.
      pc.disk.copyIn(TOOL, "MZ", { modified: "1970-01-01T00:00:00Z" });
      pc.run(TOOL).user.push(
        userAssist(`C:${TOOL}`, "1601-01-01T00:00:00Z"),
        userAssist(`C:${HOME}\\Desktop\\old.exe`, "+030000-01-01T00:00:00Z"),
      );
    },
  }),
];
