// Writes cases/intrusion/: one machine's disk, memory and traffic. What is plain to see looks like
// an employee leaving with the research. Only the search against that theory finds who logged on.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { formatTime } from "../src/formats/time.ts";
import { type PageSpec, writeChromium } from "./browser/history.ts";
import { loggedOn } from "./evtx/events.ts";
import { booted, PIDS, writeMemory } from "./memory/windows.ts";
import { Recording } from "./pcap/recording.ts";
import { HOME, Workstation } from "./scenarios/workstation.ts";

const SEVEN_ZIP = "\\Program Files\\7-Zip\\7z.exe";
const ARCHIVE = "\\Users\\Public\\Music\\holiday.7z";
const NOTES = `${HOME}\\Desktop\\what to take.txt`;
const SCANNER = `${HOME}\\Documents\\scan.exe`;
const OLD_TOOL = `${HOME}\\Documents\\lookup.exe`;
const IMPLANT = "\\Program Files\\Common Files\\netsync.exe";
const CONTROLLER = { address: "203.0.113.50", port: 443 };
/** An address that the documentation ranges cannot stand in for: it must count as public. */
const OUTSIDE = "93.184.216.34";
const SIZE = 180_000;

export function writeIntrusion(folder: string): void {
  const pc = new Workstation(7);
  const recording = new Recording(new Date(pc.now), "10.0.0.15");
  const elapsed = (): number => (Date.parse(pc.now) - recording.start.getTime()) / 1000;
  const postdate = (path: string, created: string): unknown => pc.disk.setTimes(path, { created });

  // A tool was run and postdated before the journals and the logs begin. Only prefetch saw it run.
  pc.disk.longAgo(() => {
    pc.disk.create(SEVEN_ZIP, SIZE);
    const [events, keys] = [pc.events.length, pc.system.length];
    pc.drop(OLD_TOOL).run(OLD_TOOL);
    [pc.events.length, pc.system.length] = [events, keys];
    postdate(OLD_TOOL, "2024-05-02T11:31:09.7710253Z");
  });

  pc.events.push(loggedOn({ time: pc.now, user: "CORP\\ana", type: 3, address: OUTSIDE }));

  // Two more are postdated, and other sources show when each really came.
  for (const path of [SCANNER, IMPLANT]) {
    const [time, pid] = [pc.wait(90).drop(path).now, path === IMPLANT ? 5312 : 5208];
    pc.run(path, { pid, time });
    postdate(path, `2024-04-0${pid % 7 + 1}T09:12:44.1029384Z`);
  }
  const processes = [...booted("2024-03-12T07:55:00Z"), {
    pid: 5312,
    parent: PIDS.explorer,
    path: IMPLANT,
    time: pc.events.at(-1)!.time,
    regions: { [0x1f081330000]: "554889e54883ec20" },
    sockets: [CONTROLLER],
  }];
  recording.lookup(elapsed(), "relay.example.net", [CONTROLLER.address]);
  for (let call = 0; call < 25; call++) {
    recording.tls(elapsed() + 1 + call * 60, CONTROLLER.address, "relay.example.net");
  }

  // The research is read, packed, uploaded and cleared away, all under ana's account.
  for (const name of ["alloy tests.xlsx", "process.docx", "suppliers.csv", "patent draft.pdf"]) {
    pc.open({ path: `\\\\files\\research\\${name}`, size: SIZE, modified: pc.now }).wait(100);
  }
  pc.run(SEVEN_ZIP, { args: `a -pwinter "C:${ARCHIVE}" \\\\files\\research\\*` });
  pc.disk.create(ARCHIVE, SIZE);
  pc.disk.create(NOTES, "alloy, process, suppliers");
  const pages: PageSpec[] = [
    { time: pc.wait(300).now, url: "https://www.dropbox.com/home", title: "Files - Dropbox" },
  ];
  const modified = formatTime(pc.disk.times(ARCHIVE).modified);
  pc.wait(30).open({ path: `C:${ARCHIVE}`, size: SIZE, modified });
  recording.lookup(elapsed(), "dl-web.dropbox.com", ["198.51.100.7"]);
  recording.tls(elapsed() + 0.1, "198.51.100.7", "dl-web.dropbox.com", { sent: SIZE + 2000 });
  pc.wait(120).delete(ARCHIVE).disk.secureDelete(NOTES);

  pc.collect(folder);
  const profile = "C/Users/ana/AppData/Local/Google/Chrome/User Data/Default/History";
  writeChromium(join(folder, profile), pages).close();
  writeMemory(join(folder, "memory"), processes);
  writeFileSync(join(folder, "gateway.pcap"), recording.toPcap());
}

if (import.meta.main) {
  const folder = join(import.meta.dirname!, "intrusion");
  rmSync(folder, { recursive: true, force: true });
  writeIntrusion(folder);
}
