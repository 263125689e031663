import { tickNear } from "../../formats/logfile/clock.ts";
import { type NameChange, nameChangeAt } from "../../formats/logfile/names.ts";
import { History } from "../../formats/usn/history.ts";
import { Journal } from "../../formats/usn/journal.ts";
import { Reason } from "../../formats/usn/record.ts";
import type { Changes, Logged } from "../journals/streams.ts";

/**
 * Renames and deletions on a volume that keeps no `$J`, worked out from the names that its folders
 * lose in the log: a file that gains another name was renamed, and one that does not was deleted.
 */
export function lostNames({ log, cite }: Logged): Changes {
  const losses: { change: NameChange; renamed: boolean }[] = [];
  const latest = new Map<number, typeof losses[number]>();
  for (let index = 0; index < log.length; index++) {
    const change = nameChangeAt(log, index);
    if (!change) continue;
    const { entry, sequence } = change.file;
    const loss = latest.get(entry);
    if (!change.added) latest.set(entry, losses[losses.push({ change, renamed: false }) - 1]);
    else if (loss?.change.file.sequence === sequence) loss.renamed = true;
  }
  const journal = new Journal();
  for (const { change: { index, file, parent, name, times }, renamed } of losses) {
    journal.add({
      usn: 0,
      ...file,
      parent: parent.entry,
      parentSequence: parent.sequence,
      time: tickNear(log, index, renamed ? 1 : -1) ?? times[2],
      reasons: renamed ? Reason.RENAME_OLD_NAME : Reason.FILE_DELETE,
      attributes: 0,
      place: index,
      size: 0,
    }, name);
  }
  const history = new History(journal);
  return { journal, history, class: "logfile", cite: (index) => cite(journal.place[index]) };
}
