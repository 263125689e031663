// What an intruder types, and what administrators type that looks like it.
import { Buffer } from "node:buffer";
import { loggedOn, scriptBlock, serviceInstalled } from "../evtx/events.ts";
import type { Scenario } from "./scenario.ts";
import { onWorkstation, POWERSHELL, SYSTEM32, type Workstation } from "./workstation.ts";

const SYSTEM = "NT AUTHORITY\\SYSTEM";
const CMD = `${SYSTEM32}\\cmd.exe`;
const REG = `${SYSTEM32}\\reg.exe`;

function runEncoded(pc: Workstation, script: string, parent: string, user?: string): void {
  pc.events.push(scriptBlock(pc.now, script));
  const args = `-NoProfile -enc ${Buffer.from(script, "utf16le").toString("base64")}`;
  pc.run(POWERSHELL, { args, parent, user });
}

function arrive(pc: Workstation): Workstation {
  pc.drop(CMD).events.push(loggedOn({ time: pc.now, user: "CORP\\admin", address: "10.0.0.77" }));
  return pc.wait(2);
}

export const scenarios: Scenario[] = [
  onWorkstation({
    name: "obfuscated PowerShell",
    write(pc) {
      const word = "C:\\Program Files\\Microsoft Office\\root\\Office16\\WINWORD.EXE";
      runEncoded(pc, "Set-MpPreference -DisableRealtimeMonitoring $true", word);
      return [{ kind: "powershell-obfuscation", subject: { parent: word }, verdict: "confirmed" }];
    },
    twin: (pc) =>
      runEncoded(pc, "Get-HotFix | Measure-Object", "C:\\Windows\\CCM\\CcmExec.exe", SYSTEM),
  }),
  onWorkstation({
    name: "credential dumping",
    write(pc) {
      pc.drop(REG).run(REG, {
        args: "save HKLM\\SAM C:\\Users\\Public\\s.hiv",
        parent: `C:${CMD}`,
      });
      return [{
        kind: "credential-dumping",
        subject: { command: /HKLM\\SAM/ },
        verdict: "confirmed",
      }];
    },
    twin(pc) {
      pc.drop(REG).run(REG, {
        args: "export HKLM\\Software\\Contoso C:\\Backup\\c.reg",
        parent: `C:${CMD}`,
      });
    },
  }),
  onWorkstation({
    name: "lateral movement",
    write(pc) {
      const args = "/Q /c whoami 1> \\\\127.0.0.1\\ADMIN$\\__1710231234.56 2>&1";
      arrive(pc).run(CMD, {
        args,
        parent: `C:${SYSTEM32}\\wbem\\WmiPrvSE.exe`,
        user: "CORP\\admin",
      });
      return [{ kind: "lateral-movement", subject: { command: /whoami/ }, verdict: "confirmed" }];
    },
    twin(pc) {
      const command = '"C:\\Program Files\\Contoso\\agent.exe"';
      arrive(pc).events.push(serviceInstalled({ time: pc.now, name: "Contoso", command }));
    },
  }),
];
