import { comparablePath } from "../../formats/windows_path.ts";
import type { Match } from "./leads.ts";

/** Only an administrator can write here, so a name found in these folders means something. */
export const INSTALLED =
  /^\\(program files( \(x86\))?|windows\\ccm|windowsazure|packages\\plugins|programdata\\microsoft\\windows defender[^\\]*)\\/;

/** Products that run scripts on a machine for its administrators, by their folders. */
const MANAGEMENT =
  /\\(ccm|windowsazure|packages\\plugins|microsoft intune management extension|microsoft monitoring agent|azureconnectedmachineagent|windows defender[^\\]*|amazon\\(ssm|ec2launch)|google\\(osconfig|compute engine)|puppet labs|salt project|tanium|bigfix enterprise)\\/;
const BACKUP = /backup|\\(veeam|acronis|commvault|veritas|macrium|datto|rubrik|cohesity)/;

/** The kind of agent that directly started the process, if one did. */
export function agentBehind({ fields }: Match): "management" | "backup" | undefined {
  const parent = comparablePath(fields.ParentImage ?? "");
  if (!INSTALLED.test(parent)) return undefined;
  return MANAGEMENT.test(parent) ? "management" : BACKUP.test(parent) ? "backup" : undefined;
}
