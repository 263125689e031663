// What the volume's other streams say of a lead.
import { secondsBetween } from "../../formats/time.ts";
import { inversion, journalRecord, logRecord } from "../../tools/journals/observations.ts";
import { detectRecord, inspectLogfile, inspectUsnjrnl } from "../../tools/journals/tools.ts";
import { fileRecord } from "../../tools/ntfs/files.ts";
import { indexEntry, inspectI30, inspectMft } from "../../tools/ntfs/record_tools.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Scope } from "../../tools/scope.ts";
import type { Call } from "../../tools/tool.ts";
import type { Facts } from "../facts.ts";
import { type CheckSpec, holds, refuted, untestable } from "../rule.ts";
import { aboutEntries, byEntry, mainChange, type Stomp } from "./lead.ts";

const byUsn = ({ usn }: { usn: string }): string | null => usn;

function isLogged({ setting }: Stomp): boolean {
  return setting.signs.basis === "update";
}

function usnsOf(leads: Stomp[]): string[] {
  return leads.flatMap(({ setting }) => setting.usn ?? []);
}

function askJournal(leads: Stomp[], scope: Scope): Call[] {
  const usns = usnsOf(leads);
  return scope.has("usn") ? [inspectUsnjrnl.call({ volume: scope.id, usns })] : [];
}

function askRecords(leads: Stomp[], scope: Scope): Call[] {
  return scope.has("mft") ? [inspectMft.call(aboutEntries(leads, scope))] : [];
}

/** Whether a USN record is of this file, and says that its times or attributes were set. */
function showsSetting({ setting }: Stomp, record: Observed<typeof journalRecord>): boolean {
  return record.entry === setting.entry && record.sequence === setting.sequence &&
    record.reasons.includes("BASIC_INFO_CHANGE");
}

/** The file's record, unless its entry now holds another file. Deleting raises the sequence. */
function recordOf({ setting }: Stomp, facts: Facts): Observed<typeof fileRecord> | undefined {
  return facts.where(fileRecord, byEntry, setting.entry).find(({ sequence, deleted }) =>
    sequence === setting.sequence || (deleted && sequence === setting.sequence! + 1)
  );
}

export const inverted: CheckSpec<Stomp> = {
  id: "inversion",
  role: "gate",
  question:
    "Does undoing the log, from the bytes on disk back to the change, meet every redo image?",
  ask: (leads, scope) =>
    scope.has("logfile") && scope.has("mft") ? [detectRecord.call(aboutEntries(leads, scope))] : [],
  settle(lead, facts) {
    const [undone] = facts.where(inversion, byEntry, lead.setting.entry);
    const { lsn } = mainChange(lead);
    if (!undone) return untestable("That needs both $LogFile and the file's record in $MFT.");
    if (lead.setting.signs.basis === "replay") return refuted(`No: ${undone.stops}.`, undone);
    if (lsn === null) return untestable("$LogFile does not hold the change.");
    const record = recordOf(lead, facts);
    if (!record) return refuted("The entry now holds another file.", undone);
    if (!isAfter(record.lsn, lsn)) {
      return refuted("The record in $MFT predates the change.", record);
    }
    return undone.back_to !== null && isAfter(lsn, undone.back_to)
      ? holds(`Every image is met back to LSN ${undone.back_to}.`, undone)
      : refuted(`It does not reach LSN ${lsn}: ${undone.stops}.`, undone);
  },
};

function isAfter(lsn: string | null, change: string): boolean {
  return lsn !== null && BigInt(lsn) >= BigInt(change);
}

export const journalAgrees: CheckSpec<Stomp> = {
  id: "journal",
  role: "corroborate",
  question: "Does $J record that the file's times or attributes were set at that moment?",
  applies: ({ setting }) => setting.signs.basis === "update" || setting.signs.basis === "record",
  ask: askJournal,
  settle(lead, facts) {
    const [record] = facts.where(journalRecord, byUsn, lead.setting.usn);
    if (!record) return untestable("The evidence has no $J record of that moment.");
    const said = `USN ${record.usn} has ${
      record.reasons.join(", ")
    } for entry ${record.entry} at ${record.time}.`;
    return showsSetting(lead, record) ? holds(said, record) : refuted(said, record);
  },
};

export const recordAgrees: CheckSpec<Stomp> = {
  id: "record",
  role: "corroborate",
  question: "Does the file's record in $MFT bear the change out?",
  ask: askRecords,
  after: [journalAgrees.id],
  settle(lead, facts, settled) {
    const record = recordOf(lead, facts);
    if (!record) return untestable("The evidence has no $MFT record of this file.");
    // $MFT holds what the log led to in any case, so it cannot outvote a journal that objects.
    if (settled.get(journalAgrees.id)?.result === "refuted") {
      return untestable("It cannot stand in for $J, which disagrees.");
    }
    const { field, to } = mainChange(lead);
    const [now, named] = [record.times[field], record.name_times?.[field]];
    if (now !== to) return refuted(`$SI ${field} has since become ${now}.`, record);
    const kept = named && named !== to ? `, while $FN still has ${named}` : "";
    return holds(`$SI ${field} is ${to}${kept}.`, record);
  },
};

export const indexAgrees: CheckSpec<Stomp> = {
  id: "index",
  role: "corroborate",
  question: "Does the folder's $I30 index keep an earlier value of the time?",
  applies: (lead, _settled, scope) => !isLogged(lead) && scope.has("mft"),
  ask: (leads, scope) => [inspectI30.call(aboutEntries(leads, scope))],
  settle(lead, facts) {
    const { field, to } = mainChange(lead);
    const other = facts.where(indexEntry, byEntry, lead.setting.entry).find(({ times, slack }) =>
      (field === "created" || !slack) && times[field] && to &&
      Math.abs(secondsBetween(times[field], to)) > 2
    );
    return other
      ? holds(
        `The index${other.slack ? "'s slack" : ""} has ${field} ${other.times[field]}.`,
        other,
      )
      : untestable("No other value was found there. NTFS updates the index when a time is set.");
  },
};

export const journalsDisagree: CheckSpec<Stomp> = {
  id: "journals-disagree",
  role: "contradict",
  question: "Does $J tell that moment otherwise than $LogFile does?",
  applies: isLogged,
  ask: askJournal,
  settle(lead, facts) {
    const { usn, time, signs } = lead.setting;
    const [record] = facts.where(journalRecord, byUsn, usn);
    if (!record) {
      const { first_usn, last_usn } = facts.results[0]?.summary ?? {};
      const spanned = usn !== null && Number(first_usn) < Number(usn) &&
        Number(usn) < Number(last_usn);
      return spanned && facts.whole
        ? holds(`The log ties the change to USN ${usn}, which is missing from the middle of $J.`)
        : untestable("The evidence has no $J record of that moment.");
    }
    if (!showsSetting(lead, record)) {
      return holds(
        `The log ties the change to USN ${usn}, where $J has no time set for this file.`,
        record,
      );
    }
    const apart = signs.open === "bare" && time && record.time &&
      secondsBetween(time, record.time) > 60;
    return apart
      ? holds(`The log has the change at ${time}, and $J at ${record.time}.`, record)
      : refuted("Both have the same file and the same open.", record);
  },
};

export const logsOwnCopy: CheckSpec<Stomp> = {
  id: "logged-copy",
  role: "tiebreak",
  resolves: journalsDisagree.id,
  question: "Does the log's own copy of that USN record side with the log?",
  ask: (leads, scope) => [inspectLogfile.call({ volume: scope.id, usns: usnsOf(leads) })],
  settle(lead, facts) {
    const [copy] = facts.where(journalRecord, byUsn, lead.setting.usn);
    if (!copy) return untestable("The log holds no copy of it.");
    return showsSetting(lead, copy)
      ? holds(
        "It has BASIC_INFO_CHANGE for this file: $J was altered, or is another volume's.",
        copy,
      )
      : refuted(`It has only ${copy.reasons.join(", ")}.`, copy);
  },
};

export const recordPredates: CheckSpec<Stomp> = {
  id: "record-predates",
  role: "contradict",
  question: "Is the record in $MFT from before the change that the log holds?",
  applies: isLogged,
  ask: askRecords,
  settle(lead, facts) {
    const record = recordOf(lead, facts);
    if (!record?.lsn) return untestable("The evidence has no $MFT record of this file.");
    const said = `Its last update is LSN ${record.lsn}, and the change is ${mainChange(lead).lsn}.`;
    return isAfter(record.lsn, mainChange(lead).lsn!) ? refuted(said, record) : holds(said, record);
  },
};

export const copiedEarlier: CheckSpec<Stomp> = {
  id: "copied-earlier",
  role: "tiebreak",
  resolves: recordPredates.id,
  question:
    "Is that record an earlier state of the same file, as in a collection from a live machine?",
  ask: (leads, scope) => [inspectLogfile.call(aboutEntries(leads, scope))],
  settle(lead, facts, settled) {
    const { lsn } = settled.get(recordPredates.id)!.observations.find(fileRecord.is)!;
    const update = facts.where(logRecord, byEntry, lead.setting.entry).find((own) =>
      own.lsn === lsn
    );
    return update
      ? holds(`LSN ${lsn} is a logged update of this entry: $MFT was copied first.`, update)
      : untestable(`The log has no update of this entry at LSN ${lsn}.`);
  },
};
