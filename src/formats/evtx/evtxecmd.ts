import { EvidenceError } from "../../evidence/byte_source.ts";
import { type Cells, defineLayout } from "../table/layout.ts";
import { type LogEvent, plainEvent } from "./event.ts";
import { ENTITIES } from "./template.ts";

/** EvtxECmd's CSV and JSON. Its mapped columns are ignored, since `Payload` holds every value. */
export const EVTXECMD = defineLayout({
  name: "EvtxECmd",
  required: {
    time: ["time", "TimeCreated"],
    id: ["integer", "EventId"],
    provider: ["text", "Provider"],
    channel: ["text", "Channel"],
    payload: ["text", "Payload"],
  },
  optional: {
    record: ["big", "EventRecordId"],
    computer: ["text", "Computer"],
    level: ["text", "Level"],
    user: ["text", "UserId"],
    process: ["integer", "ProcessId"],
    thread: ["integer", "ThreadId"],
    hidden: ["boolean", "HiddenRecord"],
  },
});

const LEVELS = ["LogAlways", "Critical", "Error", "Warning", "Info", "Verbose"];
/** Some events have no values. Without those of these, rules would be blind and not know it. */
const ALWAYS_HAVE_DATA = [4104, 4624, 4625, 4688, 7045];

export function evtxecmdEvent(row: Cells<typeof EVTXECMD>): LogEvent {
  if (row.id === null) throw new EvidenceError("a row has no EventId");
  if (!row.payload && ALWAYS_HAVE_DATA.includes(row.id)) {
    throw new EvidenceError("a row has no Payload");
  }
  const system = {
    EventRecordID: row.record?.toString(),
    TimeCreated_SystemTime: row.time ?? undefined,
    Computer: row.computer.trim(),
    Level: LEVELS.includes(row.level) ? String(LEVELS.indexOf(row.level)) : row.level,
    Security_UserID: row.user,
    Execution_ProcessID: row.process?.toString(),
    Execution_ThreadID: row.thread?.toString(),
  };
  const type = { channel: row.channel.trim(), provider: row.provider.trim(), id: row.id };
  return plainEvent(type, row.time, system, valuesOf(row.payload), row.hidden ?? false);
}

/** Flattens the payload, which is XML turned into JSON and still escaped, to a log's own values. */
function valuesOf(payload: string): Record<string, string> {
  const values = new Map<string, string>();
  const add = (name: string, value: unknown): void => {
    const text = String(value ?? "").replace(/^0x[\dA-F]+$/, (hex) => hex.toLowerCase())
      .replace(/&(lt|gt|amp);/g, (_, entity) => ENTITIES.get(entity)!);
    values.set(name, values.has(name) ? `${values.get(name)}\n${text}` : text);
  };
  const walk = (tag: string, node: unknown): void => {
    if (Array.isArray(node)) return node.forEach((item) => walk(tag, item));
    if (node === null || typeof node !== "object") {
      return /^(|EventData|UserData)$/.test(tag) ? undefined : add(tag, node);
    }
    const { "@Name": name, "#text": text } = node as Record<string, unknown>;
    if (name && tag.endsWith("Data") && tag !== "EventData") return add(String(name), text);
    for (const [key, child] of Object.entries(node)) {
      if (key === "#text") add(tag, child);
      else if (!key.startsWith("@")) walk(key, child);
      else if (!key.startsWith("@xmlns")) add(`${tag}_${key.slice(1)}`, child);
    }
  };
  try {
    walk("", JSON.parse(payload || "{}"));
  } catch {
    throw new EvidenceError("Payload is not whole JSON");
  }
  return Object.fromEntries(values);
}
