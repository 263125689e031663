import type { Observed } from "../../tools/observation.ts";
import { journalBirth, journalReset } from "../../tools/tampering/observations.ts";
import { findJournalResets } from "../../tools/tampering/tools.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";

/** It has at least one of the two. */
interface ResetLead extends Lead {
  reset?: Observed<typeof journalReset>;
  birth?: Observed<typeof journalBirth>;
}

/** The USN journal was deleted, and with it the record of what happened to files. */
export const journalDeleted: Rule = defineRule<ResetLead>({
  id: "journal-deletion",
  kind: "journal-deletion",
  techniques: ["T1070"],
  analyst: "disk",
  scope: "volume",
  survey: (volume) =>
    volume.has("logfile", "mft") ? [findJournalResets.call({ volume: volume.id })] : [],
  raise: resetsOfVolume,
  checks: [
    {
      id: "by-windows",
      role: "explain",
      question: "Did Windows start a new journal itself, after chkdsk, an upgrade or a restore?",
      settle: () =>
        untestable("The volume does not say. See NTFS event 501, and chkdsk's reports."),
    },
    {
      id: "logged",
      role: "establish",
      question: "Does $LogFile record the old journal's end?",
      settle({ reset }) {
        if (!reset) return untestable("No $LogFile covers it.");
        return holds(
          reset.sign === "deleted"
            ? "It records $UsnJrnl being taken out of $Extend."
            : "The USNs that it records start again from a lower number.",
          reset,
        );
      },
    },
    {
      id: "born-again",
      role: "corroborate",
      question: "Does $MFT show a journal that is younger than the records it should hold?",
      settle({ reset, birth }) {
        if (!birth) return untestable("No $MFT shows a journal now.");
        const earlier = reset ? reset.recovered_to : birth.in_use_since;
        if (!earlier) return untestable("The log holds no record of the old journal.");
        return birth.time >= earlier
          ? holds(`$UsnJrnl was created at ${birth.time}, after activity at ${earlier}.`, birth)
          : refuted(`$UsnJrnl was created at ${birth.time}, before ${earlier}.`, birth);
      },
    },
  ],
  describe({ reset, birth }) {
    const subject = { path: "\\$Extend\\$UsnJrnl" };
    if (!reset) {
      const { time, in_use_since } = birth!;
      const title = "The USN journal is younger than a user's profile, so an earlier one is gone";
      return { title, severity: "low", subject, time, details: { in_use_since } };
    }
    const { sign, time, recovered, recovered_from, recovered_to, files } = reset;
    return {
      title: `The USN journal was ${sign}; $LogFile still holds ${recovered} of its records`,
      severity: "high",
      subject,
      time,
      members: files,
      details: { recovered, recovered_from, recovered_to },
    };
  },
});

function resetsOfVolume(facts: Facts): ResetLead[] {
  const [birth] = facts.of(journalBirth);
  const resets = facts.of(journalReset);
  if (resets.length === 0 && birth?.in_use_since) {
    return [{ key: "birth", observations: [birth], birth }];
  }
  return resets.map((reset) => ({ key: reset.lsn, observations: [reset], reset, birth }));
}
