// Names from MITRE ATT&CK® for Enterprise, © The MITRE Corporation, used with its permission.
import type { Finding } from "../guard/finding.ts";

export const ATTACK_VERSION = "17";

/** A technique stands under the tactic that our rules see it serve. */
const TACTICS = {
  "Initial Access": {
    T1078: "Valid Accounts",
    "T1078.003": "Local Accounts",
    T1133: "External Remote Services",
    T1190: "Exploit Public-Facing Application",
    T1566: "Phishing",
    "T1566.001": "Spearphishing Attachment",
    "T1566.002": "Spearphishing Link",
  },
  "Execution": {
    T1047: "Windows Management Instrumentation",
    T1059: "Command and Scripting Interpreter",
    "T1059.001": "PowerShell",
    "T1059.003": "Windows Command Shell",
    "T1059.004": "Unix Shell",
    T1072: "Software Deployment Tools",
    T1204: "User Execution",
    "T1204.002": "Malicious File",
    T1569: "System Services",
    "T1569.002": "Service Execution",
  },
  "Persistence": {
    T1053: "Scheduled Task/Job",
    "T1053.005": "Scheduled Task",
    T1098: "Account Manipulation",
    "T1098.004": "SSH Authorized Keys",
    T1136: "Create Account",
    T1505: "Server Software Component",
    T1543: "Create or Modify System Process",
    "T1543.003": "Windows Service",
    T1546: "Event Triggered Execution",
    T1547: "Boot or Logon Autostart Execution",
    "T1547.001": "Registry Run Keys / Startup Folder",
    "T1547.006": "Kernel Modules and Extensions",
    T1574: "Hijack Execution Flow",
    "T1574.006": "Dynamic Linker Hijacking",
  },
  "Privilege Escalation": {
    T1068: "Exploitation for Privilege Escalation",
    T1134: "Access Token Manipulation",
    T1548: "Abuse Elevation Control Mechanism",
  },
  "Defense Evasion": {
    T1014: "Rootkit",
    T1027: "Obfuscated Files or Information",
    "T1027.010": "Command Obfuscation",
    T1036: "Masquerading",
    "T1036.005": "Match Legitimate Resource Name or Location",
    "T1036.008": "Masquerade File Type",
    T1055: "Process Injection",
    T1070: "Indicator Removal",
    "T1070.001": "Clear Windows Event Logs",
    "T1070.002": "Clear Linux or Mac System Logs",
    "T1070.003": "Clear Command History",
    "T1070.004": "File Deletion",
    "T1070.006": "Timestomp",
    T1112: "Modify Registry",
    T1140: "Deobfuscate/Decode Files or Information",
    T1218: "System Binary Proxy Execution",
    "T1218.011": "Rundll32",
    T1562: "Impair Defenses",
    T1564: "Hide Artifacts",
    "T1564.004": "NTFS File Attributes",
    T1620: "Reflective Code Loading",
    T1656: "Impersonation",
  },
  "Credential Access": {
    T1003: "OS Credential Dumping",
    "T1003.001": "LSASS Memory",
    "T1003.002": "Security Account Manager",
    "T1003.003": "NTDS",
    "T1003.004": "LSA Secrets",
    "T1003.006": "DCSync",
    "T1003.008": "/etc/passwd and /etc/shadow",
    T1110: "Brute Force",
    "T1110.001": "Password Guessing",
    "T1110.003": "Password Spraying",
    T1552: "Unsecured Credentials",
    T1555: "Credentials from Password Stores",
    T1557: "Adversary-in-the-Middle",
    "T1557.001": "LLMNR/NBT-NS Poisoning and SMB Relay",
    T1558: "Steal or Forge Kerberos Tickets",
    "T1558.003": "Kerberoasting",
    "T1558.004": "AS-REP Roasting",
  },
  "Discovery": {
    T1016: "System Network Configuration Discovery",
    T1018: "Remote System Discovery",
    T1033: "System Owner/User Discovery",
    T1082: "System Information Discovery",
    T1087: "Account Discovery",
  },
  "Lateral Movement": {
    T1021: "Remote Services",
    "T1021.001": "Remote Desktop Protocol",
    "T1021.002": "SMB/Windows Admin Shares",
    "T1021.006": "Windows Remote Management",
    T1550: "Use Alternate Authentication Material",
    "T1550.002": "Pass the Hash",
    "T1550.003": "Pass the Ticket",
    T1570: "Lateral Tool Transfer",
  },
  "Collection": {
    T1005: "Data from Local System",
    T1074: "Data Staged",
    "T1074.001": "Local Data Staging",
    T1114: "Email Collection",
    T1560: "Archive Collected Data",
    "T1560.001": "Archive via Utility",
  },
  "Command and Control": {
    T1071: "Application Layer Protocol",
    "T1071.001": "Web Protocols",
    "T1071.004": "DNS",
    T1095: "Non-Application Layer Protocol",
    T1105: "Ingress Tool Transfer",
    T1219: "Remote Access Tools",
    T1571: "Non-Standard Port",
    T1572: "Protocol Tunneling",
  },
  "Exfiltration": {
    T1041: "Exfiltration Over C2 Channel",
    T1048: "Exfiltration Over Alternative Protocol",
    "T1048.003": "Exfiltration Over Unencrypted Non-C2 Protocol",
    T1052: "Exfiltration Over Physical Medium",
    "T1052.001": "Exfiltration over USB",
    T1567: "Exfiltration Over Web Service",
    "T1567.002": "Exfiltration to Cloud Storage",
  },
  "Impact": {
    T1485: "Data Destruction",
    T1486: "Data Encrypted for Impact",
    T1490: "Inhibit System Recovery",
    T1561: "Disk Wipe",
    "T1561.002": "Disk Structure Wipe",
  },
};
export type Tactic = keyof typeof TACTICS;

interface Technique {
  id: string;
  /** Both are missing for a technique that only a user's own rule names. */
  name?: string;
  tactic?: Tactic;
}

export function techniqueOf(id: string): Technique {
  const parent = id.split(".")[0];
  for (const [tactic, names] of Object.entries<Record<string, string>>(TACTICS)) {
    if (!Object.hasOwn(names, parent)) continue;
    const name = id !== parent && names[id] ? `${names[parent]}: ${names[id]}` : names[parent];
    return { id, name, tactic: tactic as Tactic };
  }
  return { id };
}

/** The findings under each technique. What has an innocent cause shows no technique. */
export function byTechnique(findings: Finding[]): (Technique & { findings: Finding[] })[] {
  const uses = findings.filter(({ verdict }) => verdict !== "explained")
    .flatMap((finding) => finding.techniques.map((id) => ({ id, finding })));
  return [...Map.groupBy(uses, ({ id }) => id)].sort(([a], [b]) => a < b ? -1 : 1)
    .map(([id, group]) => ({ ...techniqueOf(id), findings: group.map(({ finding }) => finding) }));
}
