// The report of a run that is being sealed, or is still open. It loads no library.
import { join } from "node:path";
import type { Commentary } from "../clerk/models/model.ts";
import type { AddFiles, SealedRun } from "../clerk/sealing.ts";
import { AUDIT, REPORT } from "../custody/layout.ts";
import type { AuditEntry } from "../custody/schemas.ts";
import { compose } from "./compose.ts";
import { renderHtml } from "./html.ts";
import { renderMarkdown } from "./markdown.ts";
import type { Reported } from "./reported.ts";

/** A run that has been sealed, or that has no seal yet. */
type RunSoFar = Omit<Reported, "runs"> & Partial<Pick<SealedRun, "seal" | "theories">>;

/** Leaves a report in the run, under its seal. */
export const addReport: AddFiles = (run) => {
  const steered = run.seal.settings.driver !== "policy";
  const log = steered ? Deno.readTextFileSync(join(run.folder, AUDIT)).trimEnd().split("\n") : [];
  const commentary = commentaryIn(log.map((line) => JSON.parse(line)));
  return { [REPORT]: renderHtml(compose(alone({ ...run, commentary }))) };
};

/** Without a `seal`, it says that the run is still open. */
export function markdownReport(run: RunSoFar): string {
  return renderMarkdown(compose(alone(run)));
}

function alone({ seal, theories, ...run }: RunSoFar): Reported {
  return { ...run, runs: [{ seal, theories, prefix: "" }] };
}

/** Each role's last words. Of the `reasoning` entries, only a model's turns name a model. */
export function commentaryIn(audit: AuditEntry[]): Commentary[] {
  const turns = audit.filter(({ event, model, text }) => event === "reasoning" && model && text);
  return [...new Map(turns.map(({ role, text }) => [String(role), String(text)]))]
    .map(([role, text]) => ({ role, text }));
}
