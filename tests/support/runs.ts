import { join } from "node:path";
import { probative } from "./cli.ts";

/** Makes an engagement key in a temp folder, and gives the options that name it. */
export async function keyOptions(temp) {
  await probative(["keygen", temp.join("engagement")]);
  return ["--key-file", temp.join("engagement.key")];
}

/** A sealed run's findings and audit entries. */
export function readRun(folder) {
  const read = (name) => Deno.readTextFileSync(join(folder, name));
  const entries = read("audit.jsonl").trimEnd().split("\n").map((line) => JSON.parse(line));
  const file = JSON.parse(read("findings.json"));
  return {
    ...file,
    entries,
    events: (event) => entries.filter((entry) => entry.event === event),
    /** Each rule's verdict, by lead. */
    verdicts: Object.fromEntries(
      file.findings.filter((f) => !f.inferred).map(({ lead, verdict }) => [lead, verdict]),
    ),
  };
}
