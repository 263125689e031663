import type { Observed } from "../../tools/observation.ts";
import { massChange } from "../../tools/tampering/observations.ts";
import { findMassChanges } from "../../tools/tampering/tools.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";

type Burst = Observed<typeof massChange>;

interface BurstLead extends Lead {
  burst: Burst;
  /** The same burst, as the other journal shows it. */
  echo: Burst | undefined;
}

/** Many documents were rewritten or renamed at once, and a note was left beside them. */
export const ransomware: Rule = defineRule<BurstLead>({
  id: "mass-change",
  kind: "ransomware",
  techniques: ["T1486"],
  analyst: "disk",
  scope: "volume",
  survey: (volume) =>
    volume.has("usn", "logfile") ? [findMassChanges.call({ volume: volume.id })] : [],
  raise: burstsOfVolume,
  checks: [
    {
      id: "update-or-build",
      role: "explain",
      question: "Is it an update or a build, which changes only a program's own files?",
      settle({ burst }) {
        const where = `${burst.in_program_folders} of ${burst.documents} lie in programs' folders`;
        if (isEncryption(burst)) return refuted(`${where}, and neither leaves such a note.`, burst);
        return isMost(burst.in_program_folders, burst)
          ? holds(`${where}.`, burst)
          : refuted(`Only ${where}.`, burst);
      },
    },
    {
      id: "converted-or-sorted",
      role: "explain",
      question: "Were they only renamed, or converted to a known format?",
      settle({ burst }) {
        if (burst.note) return refuted(`${burst.note.name} was left with them.`, burst);
        if (isMost(burst.strangely_renamed, burst)) {
          return refuted(`They end in .${burst.extension}, which is no known format.`, burst);
        }
        return holds(`They end in .${burst.extension}, a known format, and have no note.`, burst);
      },
    },
    {
      id: "rewritten-with-note",
      role: "establish",
      question: "Does a journal record their content being replaced, and a ransom note?",
      settle({ burst }) {
        const { rewritten, documents, note } = burst;
        const count = `${rewritten} of ${documents} were rewritten`;
        if (!note) return refuted(`${count}, but the journal shows no note.`, burst);
        return isEncryption(burst)
          ? holds(`${count}, and ${note.name} was created ${note.copies} times.`, burst)
          : refuted(`${count}, and ${note.name} may be an ordinary file.`, burst);
      },
    },
    {
      id: "both-journals",
      role: "corroborate",
      question: "Do $J and $LogFile both record it?",
      settle: ({ burst, echo }) =>
        echo && isEncryption(echo) === isEncryption(burst)
          ? holds(`They show ${burst.documents} and ${echo.documents} documents.`, burst, echo)
          : untestable("Only one journal covers it."),
    },
  ],
  describe({ burst }) {
    const { documents, rewritten, renamed, extension, note, examples, time, ended } = burst;
    const deeds = [
      rewritten && `${rewritten} rewritten`,
      renamed && `${renamed} given a new extension`,
    ];
    return {
      title: `${documents} documents changed in one burst: ${deeds.filter(Boolean).join(", ")}` +
        (note ? `, with ${note.name} left in ${note.copies} folders` : ""),
      ...!isEncryption(burst) && { kind: "mass-change" },
      severity: isEncryption(burst) ? "critical" : "medium",
      subject: { path: note?.path ?? examples[0].path },
      time,
      members: examples,
      details: { documents, rewritten, renamed, extension, note, ended },
    };
  },
});

function burstsOfVolume(facts: Facts): BurstLead[] {
  const all = facts.of(massChange);
  const leads: BurstLead[] = [];
  for (const burst of all) {
    if (leads.some((lead) => isEcho(lead.burst, burst))) continue;
    const echo = all.find((other) => isEcho(burst, other));
    leads.push({ key: `${burst.class}:${burst.usn}`, observations: [burst], burst, echo });
  }
  return leads;
}

/** A README is ordinary, so a note counts by its own name or by the names beside it. */
function isEncryption(burst: Burst): boolean {
  if (!burst.note || !isMost(burst.rewritten, burst)) return false;
  const strange = isMost(burst.strangely_renamed, burst);
  const own = isMost(burst.in_program_folders, burst);
  return burst.note.speaks_of_ransom ? strange || (burst.note.copies > 1 && !own) : strange;
}

function isMost(count: number, { documents }: Burst): boolean {
  return count * 2 > documents;
}

function isEcho(a: Burst, b: Burst): boolean {
  return a.class !== b.class && a.time <= b.ended && b.time <= a.ended;
}
