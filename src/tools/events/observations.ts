// The events that record a fact which other artifacts record too.
import { EvidenceError } from "../../evidence/byte_source.ts";
import type { EventType, LogEvent } from "../../formats/evtx/event.ts";
import { processUser, SECURITY, SYSMON } from "../../formats/sigma/log_sources.ts";
import type { Task } from "../../formats/task/task.ts";
import { baseName } from "../../formats/text.ts";
import { formatTime, parseTime } from "../../formats/time.ts";
import { programOf } from "../../formats/windows_path.ts";
import { type Filter, matching } from "../filter.ts";
import {
  autorun,
  connection,
  execution,
  logon,
  START_MODES,
  timeChange,
} from "../host_observations.ts";
import type { Observation, ObservationType } from "../observation.ts";
import { describeEvent, type EventLog } from "./event_log.ts";
import { classOf, logEvent } from "./observed.ts";

interface Reader {
  type: ObservationType<unknown>;
  channel: string;
  id: number;
  /** The field that holds the observation's path, where one does. */
  path?: string;
  read(event: LogEvent): object[] | Promise<object[]>;
}

function reader<F extends object>(
  type: ObservationType<F>,
  where: Pick<Reader, "channel" | "id" | "path">,
  read: (event: LogEvent) => NoInfer<F>[] | Promise<NoInfer<F>[]>,
): Reader {
  return { type, ...where, read };
}

/** Windows writes `-` for a value that it does not have. */
function text(event: LogEvent, name: string): string | undefined {
  const value = event.field(name);
  return value === "" || value === "-" ? undefined : value;
}

function number(event: LogEvent, name: string): number | undefined {
  const value = Number(text(event, name));
  return Number.isNaN(value) ? undefined : value;
}

function address(event: LogEvent, name: string): string | null {
  return text(event, name)?.replace(/^::ffff:(?=\d+\.)/i, "") ?? null;
}

/** Sysmon writes UTC as `2024-03-01 10:00:00.123`. */
function sysmonTime(event: LogEvent, name: string): string | null {
  try {
    return formatTime(parseTime(`${event.field(name)?.replace(" ", "T")}Z`));
  } catch {
    return null;
  }
}

function hashesOf(list = ""): Record<string, string> | undefined {
  const pairs = [...list.toLowerCase().matchAll(/(\w+)=([\da-f]+)/g)].map((found) =>
    found.slice(1)
  );
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

const PROTOCOLS = new Map([[1, "icmp"], [6, "tcp"], [17, "udp"], [58, "icmpv6"]]);

const logons = [4624, 4625].map((id) =>
  reader(logon, { channel: SECURITY, id }, (event) =>
    event.time === null ? [] : [{
      time: event.time,
      success: id === 4624,
      user: event.field("TargetUserName") ?? "",
      domain: text(event, "TargetDomainName") ?? null,
      logon_type: number(event, "LogonType") ?? null,
      logon_id: text(event, "TargetLogonId") ?? null,
      package: text(event, "AuthenticationPackageName") ?? null,
      computer: event.system("Computer") || null,
      from_address: address(event, "IpAddress"),
      from_computer: text(event, "WorkstationName") ?? null,
    }])
);

const services = ([
  ["system", 7045, "ImagePath", "AccountName"],
  [SECURITY, 4697, "ServiceFileName", "ServiceAccount"],
] as const).map(([channel, id, command, account]) =>
  reader(autorun, { channel, id }, (event) => [{
    mechanism: "service" as const,
    location: `${channel}-${id}`,
    name: event.field("ServiceName") ?? "",
    command: event.field(command) ?? "",
    path: programOf(event.field(command) ?? ""),
    time: event.time,
    user: text(event, account),
    start: startOf(event.field("StartType") ?? event.field("ServiceStartType") ?? ""),
  }])
);

const STARTS_IN_WORDS = ["boot start", "system start", "auto start", "demand start", "disabled"];

/** 4697 gives the number. 7045 gives words in the machine's language, and only English is known. */
function startOf(value: string): string | undefined {
  return START_MODES[
    /^\d$/.test(value) ? Number(value) : STARTS_IN_WORDS.indexOf(value.toLowerCase())
  ];
}

const READERS: Reader[] = [
  ...logons,
  ...services,
  reader(execution, { channel: SECURITY, id: 4688, path: "NewProcessName" }, (event) => [{
    artifact: "security-4688",
    path: event.field("NewProcessName") ?? "",
    time: event.time,
    command_line: text(event, "CommandLine"),
    parent: text(event, "ParentProcessName"),
    pid: number(event, "NewProcessId"),
    parent_pid: number(event, "ProcessId"),
    user: processUser(event),
  }]),
  reader(execution, { channel: SYSMON, id: 1, path: "Image" }, (event) => [{
    artifact: "sysmon-1",
    path: event.field("Image") ?? "",
    time: event.time,
    command_line: text(event, "CommandLine"),
    parent: text(event, "ParentImage"),
    pid: number(event, "ProcessId"),
    parent_pid: number(event, "ParentProcessId"),
    user: text(event, "User"),
    hashes: hashesOf(event.field("Hashes")),
  }]),
  reader(
    timeChange,
    { channel: SYSMON, id: 2, path: "TargetFilename" },
    (event) =>
      event.time === null ? [] : [{
        artifact: "sysmon-2",
        path: event.field("TargetFilename") ?? "",
        time: event.time,
        field: "created" as const,
        from: sysmonTime(event, "PreviousCreationUtcTime"),
        to: sysmonTime(event, "CreationUtcTime"),
        by: text(event, "Image"),
      }],
  ),
  reader(connection, { channel: SYSMON, id: 3, path: "Image" }, (event) => [{
    artifact: "sysmon-3",
    time: event.time,
    protocol: event.field("Protocol") ?? "",
    source_address: address(event, "SourceIp"),
    source_port: number(event, "SourcePort") ?? null,
    destination_address: address(event, "DestinationIp"),
    destination_port: number(event, "DestinationPort") ?? null,
    pid: number(event, "ProcessId"),
    path: text(event, "Image"),
  }]),
  reader(connection, { channel: SECURITY, id: 5156, path: "Application" }, (event) => [{
    artifact: "security-5156",
    time: event.time,
    protocol: PROTOCOLS.get(number(event, "Protocol") ?? 0) ?? event.field("Protocol") ?? "",
    source_address: address(event, "SourceAddress"),
    source_port: number(event, "SourcePort") ?? null,
    destination_address: address(event, "DestAddress"),
    destination_port: number(event, "DestPort") ?? null,
    pid: number(event, "ProcessID"),
    path: text(event, "Application"),
  }]),
  reader(autorun, { channel: SECURITY, id: 4698 }, async (event) => {
    const { time } = event;
    const name = event.field("TaskName") ?? "";
    return (await actionsOf(event.field("TaskContent") ?? "")).map(({ program, command }) => ({
      mechanism: "task",
      location: "security-4698",
      name,
      command,
      path: program,
      time,
    }));
  }),
];

/** A task whose XML cannot be read was still created, and is listed with no command. */
async function actionsOf(xml: string): Promise<Task["actions"]> {
  const { parseTask } = await import("../../formats/task/task.ts");
  try {
    return parseTask(xml).actions;
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    return [{ program: "", command: "" }];
  }
}

/** Reads again only the events of the right type and time, and decodes only those that are named. */
export async function observe(
  log: EventLog,
  type: ObservationType<unknown>,
  filter: Filter,
): Promise<Observation[]> {
  const readerOf = ({ channel, id }: EventType): Pick<Reader, "path" | "read"> | undefined =>
    type === logEvent
      ? { read: (event) => [describeEvent(event)] }
      : READERS.find((one) =>
        one.id === id && one.type === type && one.channel === channel.toLowerCase()
      );
  const names = filter.names && new Set(filter.names.map((name) => name.toLowerCase()));
  const keep = matching(filter);
  const found: Observation[] = [];
  for (const { ref } of log.select((one) => readerOf(one) && !log.isForeign(one), filter)) {
    const event = log.store.at(ref);
    const { path, read } = readerOf(event.type)!;
    if (names && path && !names.has(baseName(event.field(path) ?? "").toLowerCase())) continue;
    const [sourceClass, citations] = [classOf(event.type), log.store.cite(ref)];
    const marks = event.recovered ? { recovered: true } : {};
    for (const fields of await read(event)) {
      const observation = type.make(sourceClass, citations, { ...fields, ...marks });
      if (keep(observation)) found.push(observation);
    }
  }
  return found;
}
