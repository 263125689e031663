// Intrusions seen in memory, beside the same machine's disk and logs.
import { join } from "node:path";
import { sysmon } from "../evtx/events.ts";
import { booted, PIDS, type ProcessSpec, writeMemory } from "../memory/windows.ts";
import type { Label, Scenario, Stage } from "./scenario.ts";
import { POWERSHELL, SYSTEM32, Workstation } from "./workstation.ts";

const REGION = 0x1f081330000;
const WORD = "\\Program Files\\Microsoft Office\\root\\Office16\\WINWORD.EXE";
const SERVER = { address: "203.0.113.50", port: 443 };

/** Starts a program on the disk, in the logs and in memory alike. */
type Start = (spec: Omit<ProcessSpec, "time">) => ProcessSpec;

function captured<T>(act: (start: Start, pc: Workstation) => T): (stage: Stage) => T {
  return ({ folder, seed }) => {
    const pc = new Workstation(seed);
    const processes = booted("2024-03-12T07:55:00Z");
    const start: Start = (spec) => {
      const { path, pid, args, parent: parentPid } = spec;
      if (!pc.disk.exists(path)) pc.drop(path);
      const parent = processes.findLast((other) => other.pid === parentPid)?.path;
      processes.push({ ...spec, time: pc.now });
      pc.run(path, { pid, args, parentPid, parent: parent && `C:${parent}` });
      return processes.at(-1)!;
    };
    const result = act(start, pc);
    start({ pid: 9004, parent: PIDS.explorer, path: "\\Program Files\\Imager\\imager.exe" });
    pc.collect(folder);
    writeMemory(join(folder, "memory"), processes);
    return result;
  };
}

export const scenarios: Scenario[] = [{
  name: "memory intrusion",
  write: captured((start): Label[] => {
    start({ pid: 5000, parent: PIDS.explorer, path: WORD });
    start({ pid: 5104, parent: 5000, path: `${SYSTEM32}\\svchost.exe` });
    start({ pid: 5208, parent: 5104, path: `${SYSTEM32}\\cmd.exe`, sockets: [SERVER] });
    const path = "\\Program Files\\Common Files\\netsync.exe";
    start({ pid: 5312, parent: 5208, path, unlisted: true, sockets: [{ ...SERVER, port: 8443 }] });
    return [
      { kind: "wrong-parent", subject: { pid: 5104 }, verdict: "confirmed" },
      { kind: "odd-socket", subject: { pid: 5208 }, verdict: "provisional" },
      { kind: "hidden-process", subject: { pid: 5312 }, verdict: "confirmed" },
    ];
  }),
  twin: captured((start, pc) => {
    // Word is given the pid of the parent of csrss and wininit, which exited at boot.
    start({ pid: 404, parent: PIDS.explorer, path: WORD, sockets: [SERVER] });
    start({ pid: 5104, parent: PIDS.services, path: `${SYSTEM32}\\svchost.exe` });
    const path = "\\Program Files\\Common Files\\netsync.exe";
    start({ pid: 5312, parent: 5104, path, unlisted: true, sockets: [SERVER] }).exit = pc.now;
  }),
}, {
  name: "process injection",
  write: captured((start, pc): Label[] => {
    const [source, target] = [
      "\\Users\\ana\\AppData\\Local\\Temp\\a1\\view.exe",
      `${SYSTEM32}\\notepad.exe`,
    ];
    start({ pid: 6000, parent: PIDS.explorer, path: target, regions: { [REGION]: "4d5a9000" } });
    start({ pid: 6104, parent: PIDS.explorer, path: source });
    pc.events.push(sysmon(8, pc.now, {
      SourceProcessId: 6104,
      SourceImage: `C:${source}`,
      TargetProcessId: 6000,
      TargetImage: `C:${target}`,
      StartAddress: `0x${(REGION + 0x1200).toString(16).toUpperCase().padStart(16, "0")}`,
    }));
    return [{ kind: "process-injection", subject: { pid: 6000 }, verdict: "confirmed" }];
  }),
  twin: captured((start) => {
    const regions = { [REGION]: "554889e54883ec20" };
    const modules = ["\\Windows\\Microsoft.NET\\Framework64\\v4.0.30319\\clr.dll"];
    start({ pid: 6000, parent: PIDS.explorer, path: POWERSHELL, regions });
    const path = "\\Program Files\\Contoso\\ledger.exe";
    start({ pid: 6104, parent: PIDS.explorer, path, regions, modules });
  }),
}];
