// The common events, with the fields that Windows and Sysmon give them.
import type { CaseEvent } from "./writer.ts";

type Data = CaseEvent["data"];

export interface Process {
  time: string;
  image: string;
  commandLine?: string;
  parent?: string;
  /** `DOMAIN\name`. */
  user?: string;
  pid?: number;
  parentPid?: number;
  /** As Sysmon writes them: `SHA256=…,MD5=…`. */
  hashes?: string;
}

export interface Logon {
  time: string;
  user?: string;
  type?: number;
  address?: string;
  workstation?: string;
  package?: string;
  process?: string;
}

export interface Service {
  time: string;
  name: string;
  command: string;
}

export interface Connection {
  time: string;
  image: string;
  address: string;
  port: number;
}

const USER = "CORP\\alice";
const SHELL = "C:\\Windows\\explorer.exe";
const SYSTEM = "NT AUTHORITY\\SYSTEM";
const OWN_ADDRESS = "10.0.0.15";

export function security(id: number, time: string, data: Data): CaseEvent {
  return { channel: "Security", provider: "Microsoft-Windows-Security-Auditing", id, time, data };
}

export function sysmon(id: number, time: string, data: Data): CaseEvent {
  const provider = "Microsoft-Windows-Sysmon";
  const stamped = { UtcTime: sysmonTime(time), ...data };
  return { channel: `${provider}/Operational`, provider, id, time, data: stamped };
}

function sysmonTime(time: string): string {
  return new Date(time).toISOString().replace("T", " ").slice(0, -1);
}

function account(role: "Subject" | "Target", user = USER): Data {
  const [domain, name] = user.split("\\");
  return {
    [`${role}UserSid`]: user === SYSTEM ? "S-1-5-18" : "S-1-5-21-1-2-3-1104",
    [`${role}UserName`]: name,
    [`${role}DomainName`]: domain,
    [`${role}LogonId`]: user === SYSTEM ? 0x3e7n : 0x5a1f3n,
  };
}

/** Security 4688. */
export function processCreated(process: Process): CaseEvent {
  return security(4688, process.time, {
    ...account("Subject", process.user),
    NewProcessId: BigInt(process.pid ?? 4120),
    NewProcessName: process.image,
    ProcessId: BigInt(process.parentPid ?? 3012),
    CommandLine: process.commandLine ?? `"${process.image}"`,
    TargetUserName: "-",
    ParentProcessName: process.parent ?? SHELL,
    MandatoryLabel: "S-1-16-12288",
  });
}

/** Sysmon 1. */
export function sysmonProcess(process: Process): CaseEvent {
  return sysmon(1, process.time, {
    ProcessId: process.pid ?? 4120,
    Image: process.image,
    CommandLine: process.commandLine ?? `"${process.image}"`,
    User: process.user ?? USER,
    IntegrityLevel: "High",
    Hashes: process.hashes ?? "",
    ParentProcessId: process.parentPid ?? 3012,
    ParentImage: process.parent ?? SHELL,
  });
}

/** Sysmon 2. */
export function creationTimeChanged(
  { time, image, path, from, to }: Record<"time" | "image" | "path" | "from" | "to", string>,
): CaseEvent {
  return sysmon(2, time, {
    ProcessId: 4120,
    Image: image,
    TargetFilename: path,
    CreationUtcTime: sysmonTime(to),
    PreviousCreationUtcTime: sysmonTime(from),
  });
}

/** Sysmon 3. */
export function sysmonConnection({ time, image, address, port }: Connection): CaseEvent {
  return sysmon(3, time, {
    ProcessId: 4120,
    Image: image,
    Protocol: "tcp",
    Initiated: "true",
    SourceIp: OWN_ADDRESS,
    SourcePort: 49712,
    DestinationIp: address,
    DestinationPort: port,
  });
}

/** Security 5156. */
export function connectionAllowed({ time, image, address, port }: Connection): CaseEvent {
  return security(5156, time, {
    ProcessID: 4120,
    Application: image.toLowerCase().replace("c:", "\\device\\harddiskvolume3"),
    Direction: "%%14593",
    SourceAddress: OWN_ADDRESS,
    SourcePort: "49712",
    DestAddress: address,
    DestPort: String(port),
    Protocol: 6,
  });
}

function logonData(logon: Logon): Data {
  return {
    ...account("Target", logon.user),
    LogonType: logon.type ?? 3,
    LogonProcessName: logon.process ?? "Kerberos",
    AuthenticationPackageName: logon.package ?? "Kerberos",
    WorkstationName: logon.workstation ?? "-",
    IpAddress: logon.address ?? "-",
  };
}

/** Security 4624. */
export function loggedOn(logon: Logon): CaseEvent {
  return security(4624, logon.time, logonData(logon));
}

/** Security 4625, for a wrong password. */
export function logonFailed(logon: Logon): CaseEvent {
  const { TargetLogonId: _, ...data } = logonData(logon);
  return security(4625, logon.time, { ...data, Status: 0xc000006dn, SubStatus: 0xc000006an });
}

/** System 7045. */
export function serviceInstalled({ time, name, command }: Service): CaseEvent {
  const data = {
    ServiceName: name,
    ImagePath: command,
    ServiceType: "user mode service",
    StartType: "demand start",
    AccountName: "LocalSystem",
  };
  return { channel: "System", provider: "Service Control Manager", id: 7045, time, data };
}

/** Security 4697. */
export function serviceAudited({ time, name, command }: Service): CaseEvent {
  return security(4697, time, {
    ...account("Subject"),
    ServiceName: name,
    ServiceFileName: command,
    ServiceAccount: "LocalSystem",
  });
}

/** Security 4698. */
export function taskCreated(
  { time, name, command, args = "" }: Service & { args?: string },
): CaseEvent {
  const escape = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const action = `<Command>${escape(command)}</Command><Arguments>${escape(args)}</Arguments>`;
  const TaskContent = '<?xml version="1.0" encoding="UTF-16"?>\r\n' +
    '<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">' +
    `<Actions Context="Author"><Exec>${action}</Exec></Actions></Task>`;
  return security(4698, time, { ...account("Subject"), TaskName: name, TaskContent });
}

/** Security 1102, or System 104 for any other log. */
export function logCleared(time: string, log = "Security", user = USER): CaseEvent {
  const event = { provider: "Microsoft-Windows-Eventlog", time, userData: "LogFileCleared" };
  const data = account("Subject", user);
  return log === "Security"
    ? { ...event, channel: "Security", id: 1102, data }
    : { ...event, channel: "System", id: 104, data: { ...data, Channel: log } };
}

/** PowerShell 4104. */
export function scriptBlock(time: string, script: string): CaseEvent {
  const provider = "Microsoft-Windows-PowerShell";
  const data = { MessageNumber: 1, MessageTotal: 1, ScriptBlockText: script, Path: "" };
  return { channel: `${provider}/Operational`, provider, id: 4104, time, data };
}
