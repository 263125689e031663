// https://learn.microsoft.com/windows/win32/taskschd/task-scheduler-schema
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { EvidenceError } from "../../evidence/byte_source.ts";

export interface Task {
  /** Its path in the scheduler, where it states one. */
  uri?: string;
  author?: string;
  /** As its author wrote it, which is usually local time with no zone. */
  registered?: string;
  user?: string;
  enabled: boolean;
  hidden: boolean;
  /** `LogonTrigger`, `TimeTrigger`… */
  triggers: string[];
  /** A COM handler has no program, and its command is its class identifier. */
  actions: { program: string; command: string }[];
}

/** An element: its children by name, and its text. */
type Element = { [name: string]: Element[] | undefined } & { "#text"?: string };

const parser = new XMLParser({
  removeNSPrefix: true,
  parseTagValue: false,
  alwaysCreateTextNode: true,
  htmlEntities: true,
  isArray: (): boolean => true,
});

/** Parses the definition of a scheduled task. */
export function parseTask(xml: string): Task {
  // Only a document type can declare entities, so without one there is nothing to expand.
  if (/<!DOCTYPE/i.test(xml)) throw new EvidenceError("it has a DOCTYPE, which no task may have");
  const valid = XMLValidator.validate(xml);
  if (valid !== true) {
    throw new EvidenceError(`its XML is malformed at line ${valid.err.line}: ${valid.err.msg}`);
  }
  const [task] = all(parse(xml), "Task");
  if (!task) throw new EvidenceError("its XML has no Task element");
  const text = (path: string, from: Element = task): string | undefined =>
    all(from, path)[0]?.["#text"] || undefined;
  const programs = all(task, "Actions/Exec").map((exec) => {
    const program = text("Command", exec) ?? "";
    const command = `${program} ${text("Arguments", exec) ?? ""}`.trim();
    return { program: program.replaceAll('"', ""), command };
  });
  const handlers = all(task, "Actions/ComHandler")
    .map((handler) => ({ program: "", command: text("ClassId", handler) ?? "" }));
  return {
    uri: text("RegistrationInfo/URI"),
    author: text("RegistrationInfo/Author"),
    registered: text("RegistrationInfo/Date"),
    user: text("Principals/Principal/UserId") ?? text("Principals/Principal/GroupId"),
    enabled: !["false", "0"].includes(text("Settings/Enabled") ?? ""),
    hidden: ["true", "1"].includes(text("Settings/Hidden") ?? ""),
    triggers: all(task, "Triggers").flatMap(Object.keys).filter((name) => name !== "#text"),
    actions: [...programs, ...handlers],
  };
}

function parse(xml: string): Element {
  try {
    return parser.parse(xml);
  } catch (error) {
    throw new EvidenceError(`its XML is refused: ${(error as Error).message}`);
  }
}

function all(from: Element, path: string): Element[] {
  return path.split("/").reduce((found, name) => found.flatMap((one) => one[name] ?? []), [from]);
}
