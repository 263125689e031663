import { EvidenceError, read } from "../../evidence/byte_source.ts";
import { encodingOf } from "../../formats/table/head.ts";
import { parseTask } from "../../formats/task/task.ts";
import { baseName } from "../../formats/text.ts";
import type { Reading, Source } from "../source.ts";
import type { Artifacts } from "./artifacts.ts";
import { detailedAutorun } from "./observations.ts";

const MAX_SIZE = 4 * 1024 * 1024;

export function readTask({ id, bytes }: Source): Reading<Artifacts> {
  if (bytes.size > MAX_SIZE) throw new EvidenceError("it is over 4 MiB, too large for a task");
  const xml = read(bytes);
  const { uri, actions, ...task } = parseTask(new TextDecoder(encodingOf(xml)).decode(xml));
  // The scheduler goes by where the file is. The URI inside it is only a claim.
  const stored = /\/(?:system32|syswow64)\/tasks(\/.*)/i.exec(`/${id}`)?.[1].replaceAll("/", "\\");
  const location = stored ?? uri ?? `\\${baseName(id)}`;
  const observations = actions.map(({ program, command }) =>
    detailedAutorun.make("task", [{ source: id, offset: 0, length: xml.length }], {
      mechanism: "task",
      location,
      name: baseName(location),
      command,
      path: program,
      time: null,
      ...task,
    })
  );
  return { value: { observations }, records: 1 };
}
