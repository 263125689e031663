// What the program that started a process says of who wanted it run.
import { baseName } from "../../formats/text.ts";
import { comparablePath } from "../../formats/windows_path.ts";
import { isDropped, isProtected, isUnpacked } from "../../tools/host/places.ts";
import type { Match } from "./leads.ts";

/** Only an administrator can write here, so a name found in these folders means something. */
const INSTALLED =
  /^\\(program files( \(x86\))?|windows\\(ccm|ltsvc|adminarsenal)|windowsazure|packages\\plugins|programdata\\microsoft\\windows defender[^\\]*)\\/;

/** Products that run scripts on a machine for its administrators, by their folders. */
const MANAGEMENT =
  /\\(ccm|ltsvc|adminarsenal|windowsazure|packages\\plugins|microsoft intune management extension|microsoft monitoring agent|azureconnectedmachineagent|windows defender[^\\]*|amazon\\(ssm|ec2launch)|google\\(osconfig|compute engine)|puppet labs|salt project|tanium|bigfix enterprise)\\/;
const BACKUP = /backup|\\(veeam|acronis|commvault|veritas|macrium|datto|rubrik|cohesity)/;
export const SHELL_NAMES: string[] = [
  "cmd",
  "powershell",
  "powershell_ise",
  "pwsh",
  "wscript",
  "cscript",
].map((name) => `${name}.exe`);
/** Programs that open what strangers send, and have no commands of their own to run. */
const EXPOSED =
  /\\(winword|excel|powerpnt|outlook|onenote|acrord32|acrobat|chrome|msedge|firefox|mshta|w3wp)\.exe$/;
/** What stands between a person and the shell that they open. */
const DESKTOP = /\\(explorer|windowsterminal|runtimebroker)\.exe$/;

/** The kind of agent that directly started the process, if one did. */
export function agentBehind({ fields }: Match): "management" | "backup" | undefined {
  const parent = comparablePath(fields.ParentImage ?? "");
  if (!INSTALLED.test(parent)) return undefined;
  return MANAGEMENT.test(parent) ? "management" : BACKUP.test(parent) ? "backup" : undefined;
}

export function isShell(program = ""): boolean {
  return SHELL_NAMES.includes(baseName(program).toLowerCase());
}

/** Whether a person can have typed the commands that it starts. */
export function isPrompt(program: string): boolean {
  return isShell(program) || DESKTOP.test(comparablePath(program));
}

/**
 * Whether it can be an agent, an installer, a scheduler or remote management. No list has them all,
 * so anything can that is installed, that an installer unpacked or that runs with nobody there.
 */
export function mayAdminister(program: string, user?: string): boolean {
  const path = comparablePath(program);
  if (EXPOSED.test(path) || DESKTOP.test(path)) return false;
  if (isDropped(path)) return isUnpacked(path);
  const isUnattended = !user || /^nt[ -]|\\system$|\$$/i.test(user);
  if (isUnattended || path.lastIndexOf("\\") <= 0) return true;
  return !isShell(program) && (isProtected(path) || !path.startsWith("\\users\\"));
}
