// The innocent causes of a set time. Each explains a change only by that file's own signs.
import {
  type Cause,
  CAUSES,
  isPrompt,
  onArrival,
  setsCreated,
  type Signs,
} from "../../tools/journals/signs.ts";
import { type CheckSpec, holds, refuted, untestable } from "../rule.ts";
import type { Stomp } from "./lead.ts";

type Sentence = string | ((signs: Signs) => string);

interface Wording {
  question: string;
  /** How a finding that it explains is titled. */
  title: string;
  fits?: Sentence;
  fails: Sentence;
  unsure?: Sentence;
}

export const WORDING: Record<Cause, Wording> = {
  "live-collection": {
    question:
      "Were $MFT and $LogFile copied at different moments, so that they only seem to differ?",
    title: "$MFT and $LogFile were copied at different moments",
    fits: "The record's last update is not the last that the log has for it.",
    fails: ({ basis }) =>
      basis === "replay"
        ? "The record names the log's last update for it, so both show one moment."
        : "The lead does not rest on a difference between the two.",
  },
  "other-driver": {
    question: "Did a driver that keeps no log, as on Linux or macOS, write to the file?",
    title: "Written by a driver that keeps no log",
    fits: "Created is untouched, and entry-changed has moved on to after the log's end.",
    fails: ({ basis }) =>
      basis === "replay"
        ? "An ordinary write leaves created alone and moves entry-changed past the log's end."
        : "The lead does not rest on a write that the log lacks.",
  },
  "access-time": {
    question: "Was only the access time put back, as readers and sync clients do?",
    title: "Access time put back",
    fits: "No other time was set.",
    fails: ({ set }) => `The ${set[0]} time was set.`,
  },
  "clock-step": {
    question: "Did NTFS write the time itself, from a clock that was behind the file's times?",
    title: "Times fell with the clock",
    fits: "The new times are what the clock then read, as the records around them show.",
    fails: (s) =>
      setsCreated(s) ? "The clock never changes created." : "The clock read another time.",
  },
  "set-to-present": {
    question: "Was created set to the present, as a program does that starts a file afresh?",
    title: "Created set to the present",
    fits: "The new time is what the clock then read.",
    fails: "Created was not set to what the clock then read.",
  },
  "rounding": {
    question: "Was a time only rounded, as sync and archive tools do?",
    title: "A time rounded to the second",
    fits: "It became a whole second, and moved by two at most.",
    fails: "It was not merely rounded.",
  },
  "cloud-sync": {
    question: "Did a sync client give the file the server's modified time?",
    title: "Modified set by a sync client",
    fits: "The file is a sync client's, and created was left alone.",
    fails: "The file has no cloud reparse tag, and no sync client marked the change as its own.",
    unsure: "The file is a sync client's, and those can set created too.",
  },
  "copy": {
    question: "Did the times come with the file, as in a copy, a move or an extraction?",
    title: "Times that came with a copy",
    fits: (s) =>
      s.sole ? `They were set ${when(s)}.` : "It arrived with related files, all with set times.",
    fails: (s) => s.basis === "replay" ? "A copy's times are logged." : `They were set ${when(s)}.`,
    unsure: whyUnsure,
  },
  "safe-save": {
    question:
      "Did the file take another's name and its creation time, as in a safe save or tunnelling?",
    title: "Created kept through a save",
    fits: "It took the name of a file that had just given it up, and that file's creation time.",
    fails: ({ namesake }) =>
      namesake === false
        ? "The time did not come from a file whose name it took."
        : "Modified was set too, later than a save would.",
    unsure: ({ basis }) =>
      basis === "record"
        ? "No journal covers its arrival."
        : "It took another file's name, and that file's creation time is lost.",
  },
  "installer": {
    question: "Did it arrive with others, in an installation or an extraction?",
    title: "Times that came with an installation",
    fits: ({ cohort, kin }) =>
      `It is one of ${
        Math.max(cohort, kin)
      } related files that arrived with set times within a minute.`,
    fails: (s) =>
      s.basis === "replay" || !setsCreated(s)
        ? "It did not arrive with this time."
        : onArrival(s) || isPrompt(s) || !s.sole || s.open === null
        ? "It did not come as one of five or more related files."
        : "An installer sets times as a file arrives, and these were set later.",
    unsure: ({ cohort }) =>
      `It arrived with ${cohort - 1} others, but was opened again afterwards.`,
  },
  "folder-copy": {
    question: "Is it a folder whose times were put back once a copy had filled it?",
    title: "Folder times put back after a copy",
    fits: "A copy made or filled it, and was still going on.",
    fails: ({ folder }) => folder ? "A copy's times are logged." : "It is not a folder.",
    unsure: "Copy and archive tools set a folder's times long after they make it.",
  },
  "restore": {
    question: "Did a restore or a sync set the times of many files in one last pass?",
    title: "Times put back by a restore",
    fails: ({ bulk }) =>
      bulk > 1 ? `Only ${bulk} files had times set in that minute.` : "It is not one of many.",
    unsure: ({ bulk }) =>
      `${bulk} files had times set in that minute, as by a restore or by a script.`,
  },
};

/** When the times were set, in the life of the file. */
export function when({ open, idle }: Signs): string {
  if (open === "creating") return "as the file was made";
  if (open === "replacing") return "as the file's content was replaced";
  if (open === "writing") return "in a later open that also wrote to the file";
  if (open === null) return "at a moment that no journal covers";
  if (open === "unflagged") return "with no open in the journal that set a time";
  const delay = idle === null
    ? ""
    : `, ${Number(idle.toFixed(idle < 10 ? 2 : 0))} s after it was written`;
  return `in a later open that wrote nothing${delay}`;
}

function whyUnsure(s: Signs): string {
  if (s.restored) return "Modified was put back to what it was before a write.";
  if (onArrival(s) || s.basis === "record") {
    const oddity = s.twin !== null
      ? `is that of entry ${s.twin}, an older file of another size`
      : s.future
      ? "lies in the future"
      : s.shifted
      ? "is its birth, moved by whole hours"
      : "is a whole second";
    return `A copy brings whatever times its source had, and this creation time ${oddity}.`;
  }
  if (!s.journaled) return "Without USN records, the log does not show where one open ends.";
  if (!s.sole) return "Times were also set as the file arrived, and $J does not hold values.";
  return `They were set ${when(s)}, which some copy tools do.`;
}

export const innocentCauses: CheckSpec<Stomp>[] = Object.entries(CAUSES).map(([id, test]) => {
  const { question, fits, fails, unsure } = WORDING[id as Cause];
  return {
    id,
    role: "explain",
    question,
    settle({ setting }) {
      const say = (sentence: Sentence = ""): string =>
        typeof sentence === "string" ? sentence : sentence(setting.signs);
      const seen = test(setting.signs);
      if (seen === null) return untestable(say(unsure), setting);
      return seen ? holds(say(fits), setting) : refuted(say(fails), setting);
    },
  };
});
