import { type CaseEvent, writeLogs } from "../../cases/evtx/writer.ts";
import { tempFolder } from "../support/temp.ts";

/** A time, in seconds from an ordinary morning. */
export const at = (seconds: number) => new Date(Date.UTC(2024, 2, 1, 10, 0, seconds)).toISOString();

/** A folder that holds these events as logs, and any other files. */
export function folderOf(events: CaseEvent[], files: Record<string, string | Uint8Array> = {}) {
  const folder = tempFolder();
  for (const [name, content] of [...writeLogs(events), ...Object.entries(files)]) {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    Deno.writeFileSync(folder.join(name), bytes);
  }
  return folder;
}
