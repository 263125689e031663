import { serviceInstalled, taskCreated } from "../evtx/events.ts";
import { runKey, service } from "../windows/registry.ts";
import type { Scenario } from "./scenario.ts";
import {
  HOME,
  label,
  onWorkstation,
  POWERSHELL,
  SYSTEM32,
  type Workstation,
} from "./workstation.ts";

const IMPLANT = `${HOME}\\AppData\\Roaming\\netsync.exe`;
const CHAT = `${HOME}\\AppData\\Local\\Chatter\\Update.exe`;
const AGENT = "\\Program Files\\Contoso\\agent.exe";

function atLogon(pc: Workstation, name: string, path: string): Workstation {
  pc.drop(path).user.push(runKey({ [name]: `"C:${path}" /quiet` }, pc.now));
  return pc.wait(300).run(path);
}

function asService(pc: Workstation, name: string, path: string): void {
  const command = `"C:${path}"`;
  pc.drop(path).system.push(service(name, command, pc.now));
  pc.events.push(serviceInstalled({ time: pc.now, name: `${name} Service`, command }));
  pc.run(path, { parent: `C:${SYSTEM32}\\services.exe`, user: "NT AUTHORITY\\SYSTEM" });
}

function asTask(pc: Workstation, uri: string, script: string): void {
  const args = `-ExecutionPolicy Bypass -File "C:${script}"`;
  pc.drop(script).schedule({ uri, program: "powershell.exe", arguments: args });
  pc.events.push(taskCreated({ time: pc.now, name: uri, command: "powershell.exe", args }));
  pc.run(POWERSHELL, { args, loads: [script], parent: `C:${SYSTEM32}\\svchost.exe` });
}

export const scenarios: Scenario[] = [
  onWorkstation({
    name: "persistence by Run key",
    write(pc) {
      atLogon(pc, "NetSync", IMPLANT);
      return [label("confirmed", "persistence", IMPLANT)];
    },
    twin(pc) {
      atLogon(pc, "Chatter", CHAT).inventory(CHAT, "Chatter Inc.");
      const setup = `C:${HOME}\\AppData\\Local\\Temp\\{5f1e}\\setup.exe`;
      const cleanup = `cmd.exe /q /c del /q "${setup}"`;
      pc.user.push(runKey({ Resume: `"${setup}" /resume`, Cleanup: cleanup }, pc.now, "RunOnce"));
    },
  }),
  onWorkstation({
    name: "persistence, times in dispute",
    without: ["journals", "bam", "security", "sysmon"],
    write(pc) {
      atLogon(pc, "NetSync", IMPLANT).disk.setTimes(IMPLANT, {
        created: "2024-05-02T11:31:09.7710253Z",
      });
      return [
        label("provisional", "persistence", IMPLANT),
        label("provisional", "causality", IMPLANT),
        label("anomaly", "timestomp", IMPLANT),
      ];
    },
    twin: (pc) =>
      void atLogon(pc, "Chatter", CHAT).wait(900).delete(CHAT).wait(60).drop(CHAT).run(CHAT),
  }),
  onWorkstation({
    name: "persistence under a product's name",
    // Nothing but the file's hash or signature tells it from software installed for one user.
    floor: { recall: 0 },
    write(pc) {
      atLogon(pc, "Chatter", CHAT).inventory(CHAT, "Chatter Inc.");
      return [label("anomaly", "persistence", CHAT)];
    },
    twin: (pc) => void atLogon(pc, "Contoso", AGENT),
  }),
  onWorkstation({
    name: "persistence by service",
    write(pc) {
      asService(pc, "NetSync", "\\ProgramData\\netsync.exe");
      return [label("confirmed", "persistence", "\\ProgramData\\netsync.exe")];
    },
    twin(pc) {
      asService(pc, "Contoso", AGENT);
      asService(pc, "Fabrikam", "\\ProgramData\\Fabrikam\\Agent\\host.exe");
    },
  }),
  onWorkstation({
    name: "persistence by task",
    write(pc) {
      asTask(pc, "\\Microsoft\\Windows\\Refresh", "\\Users\\Public\\refresh.ps1");
      // Only the script's content would tell it from one that an administrator left there.
      return [label("provisional", "persistence", "\\Users\\Public\\refresh.ps1")];
    },
    twin: (pc) => asTask(pc, "\\Contoso\\Inventory", "\\Program Files\\Contoso\\inventory.ps1"),
  }),
];
