// What a host's volumes hold, and have lost, of some files.
import { Reason } from "../../formats/usn/record.ts";
import type { Context } from "../context.ts";
import { observeChange } from "../journals/records.ts";
import { loadChanges } from "../journals/streams.ts";
import { loadFiles, observeFile } from "../ntfs/files.ts";
import type { Observation } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { programOfPrefetch } from "./places.ts";

/** The records, live or not, and journaled deletions of these programs and their prefetch files. */
export async function remainsOf(
  context: Context,
  host: Scope,
  programs: string[],
): Promise<Observation[]> {
  const names = new Set(programs.map((name) => name.toLowerCase()));
  const cut = new Set(names.values().map((name) => name.slice(0, 29)));
  const isWanted = (name: string): boolean =>
    names.has(name.toLowerCase()) || cut.has(programOfPrefetch(name) ?? "");
  const found: Observation[] = [];
  for (const volume of context.inventory.volumes.values()) {
    if (volume.host !== host.host) continue;
    const files = await loadFiles(context, volume);
    const changes = await loadChanges(context, volume);
    if (files) {
      const { links } = files.table;
      for (const link of links.named([...names], [".pf"])) {
        if (isWanted(links.name(link))) found.push(observeFile(files, links.row[link], link));
      }
    }
    for (let index = 0; changes && index < changes.journal.length; index++) {
      const { journal } = changes;
      if (journal.reasons[index] & Reason.FILE_DELETE && isWanted(journal.name(index))) {
        found.push(observeChange(changes, index, files?.table));
      }
    }
  }
  return found;
}
