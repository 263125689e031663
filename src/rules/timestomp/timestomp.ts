import { timeSetting } from "../../tools/journals/observations.ts";
import { causeOf, isRewrite } from "../../tools/journals/signs.ts";
import { scanImage } from "../../tools/journals/tools.ts";
import {
  type CheckSpec,
  defineRule,
  type Description,
  holds,
  refuted,
  type Rule,
  untestable,
} from "../rule.ts";
import { innocentCauses, when, WORDING } from "./causes.ts";
import { seenBefore, seenBeingSet } from "./host_checks.ts";
import { mainChange, type Stomp } from "./lead.ts";
import {
  copiedEarlier,
  indexAgrees,
  inverted,
  journalAgrees,
  journalsDisagree,
  logsOwnCopy,
  recordAgrees,
  recordPredates,
} from "./volume_checks.ts";

const LEAST_MATCH = 0.85;

const rewritten: CheckSpec<Stomp> = {
  id: "rewritten",
  role: "establish",
  question: "Does a journal record that the times of an existing file were rewritten?",
  settle(lead) {
    const { setting } = lead;
    const { signs, born, time } = setting;
    const { field, from, to, lsn } = mainChange(lead);
    if (signs.basis === "record") {
      return untestable(
        `No journal saw the file made. $SI created is ${to}, and $FN differs.`,
        setting,
      );
    }
    if (!isRewrite(signs)) return refuted(`The ${field} time was set ${when(signs)}.`, setting);
    return holds(
      {
        update: `LSN ${lsn} changes ${field} from ${from} to ${to}, ${when(signs)}.`,
        replay:
          `The log leaves ${field} at ${from} and has no later update, yet the disk has ${to}.`,
        journal: `$J has the file made at ${born}, not ${to}, and its times set at ${time}, ${
          when(signs)
        }.`,
      }[signs.basis],
      setting,
    );
  },
};

const fingerprinted: CheckSpec<Stomp> = {
  id: "fingerprint",
  role: "gate",
  question: `Does the change match a known mechanism, by at least ${LEAST_MATCH}?`,
  settle({ setting }) {
    const { id, mechanism, score } = setting.fingerprint;
    return score >= LEAST_MATCH
      ? holds(`It matches ${id} by ${score}: ${mechanism}.`, setting)
      : refuted(`The closest is ${id}, by ${score}.`, setting);
  },
};

const eachChecked: CheckSpec<Stomp> = {
  id: "each-checked",
  role: "gate",
  question: "Was every file that the finding lists checked by itself?",
  applies: ({ setting }) => setting.members !== undefined,
  settle: ({ setting }) =>
    untestable("The journals show each change, and only the first was checked further.", setting),
};

function titleOf({ setting: { signs } }: Stomp): string {
  const cause = causeOf(signs);
  if (cause) return WORDING[cause].title;
  if (signs.basis === "replay") return "Times edited outside NTFS";
  if (isRewrite(signs)) return "Times rewritten";
  if (signs.restored) return "Modified put back after a write";
  if (signs.twin !== null) return "Created is that of an older file";
  if (signs.future) return "A time lies in the future";
  return signs.whole_second ? `A whole-second ${signs.set[0]} time` : "Times set";
}

function describe(lead: Stomp): Description {
  const { path, entry, sequence, time, changes, born, signs, traits, fingerprint } = lead.setting;
  const { members, unlisted } = lead.setting;
  // An explained lead is one of a group, which counts them all.
  const more = members
    ? `, and ${members.length - 1} more`
    : unlisted && !causeOf(signs)
    ? ` (${unlisted} more like it are counted and not listed)`
    : "";
  return {
    title: `${titleOf(lead)}: ${path}${more}`,
    severity: isRewrite(signs) ? "high" : signs.basis === "record" ? "low" : "medium",
    subject: { path, entry, sequence },
    time,
    changes,
    ...members && { members },
    details: {
      born,
      traits,
      ...fingerprint.score >= LEAST_MATCH && { fingerprint },
      ...unlisted && { unlisted },
    },
  };
}

/** A file's times were set to something other than what happened to it. */
export const timestomp: Rule = defineRule<Stomp>({
  id: "timestomp",
  kind: "timestomp",
  techniques: ["T1070.006"],
  analyst: "disk",
  scope: "volume",
  survey: (scope) =>
    scope.has("mft", "logfile", "usn") ? [scanImage.call({ volume: scope.id })] : [],
  raise: (facts) =>
    facts.of(timeSetting).map((setting) => ({
      key: `${setting.entry}-${setting.sequence}:${setting.changes[0].lsn ?? setting.signs.basis}`,
      observations: [setting],
      setting,
    })),
  checks: [
    ...innocentCauses,
    rewritten,
    fingerprinted,
    eachChecked,
    inverted,
    journalAgrees,
    journalsDisagree,
    logsOwnCopy,
    recordAgrees,
    recordPredates,
    copiedEarlier,
    indexAgrees,
    seenBefore,
    seenBeingSet,
  ],
  describe,
});
