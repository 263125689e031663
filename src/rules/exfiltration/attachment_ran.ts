import { secondsBetween } from "../../formats/time.ts";
import { byPath, comparablePath } from "../../formats/windows_path.ts";
import { isPersonal } from "../../tools/browser/services.ts";
import { execution, presence } from "../../tools/host_observations.ts";
import { launched, plainName } from "../../tools/mail/launches.ts";
import { attachment, hashedFile, SKEW_SECONDS } from "../../tools/mail/observations.ts";
import { matchAttachments, traceAttachments } from "../../tools/mail/tools.ts";
import type { Observation, Observed } from "../../tools/observation.ts";
import type { Facts } from "../facts.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";
import { areColleagues, strangeReplies } from "./addresses.ts";
import { byHash } from "./mailed_file.ts";

type Mail = Observed<typeof attachment>;
type Run = Observed<typeof execution>;

interface RanLead extends Lead {
  mail: Mail;
  /** The starts after the message came, oldest first, and one before it. */
  runs: Run[];
  earlier?: Run;
  /** What Amcache has with the attachment's hash. */
  noted: Observed<typeof presence>[];
}

const DISGUISE = /\.(pdf|docx?|xlsx?|pptx?|rtf|txt|jpe?g|png)[\s_]*\.(?!zip$)\w+$|\u202e/i;

/** Whether a record's hashes are the attachment's. Undefined if they share no algorithm. */
function hashAgrees(mail: Mail, { hashes = {} }: Pick<Run, "hashes">): boolean | undefined {
  const shared = Object.entries(mail.hashes).filter(([algorithm]) => hashes[algorithm]);
  return shared.length > 0 ? shared.every(([name, hash]) => hashes[name] === hash) : undefined;
}

const placeOf = (run: Run): string => launched(run).map((path) => comparablePath(path)).join();

function raise(facts: Facts): RanLead[] {
  const leads = new Map<string, RanLead>();
  const starts = facts.of(execution).filter(({ time }) => time)
    .sort((a, b) => a.time! < b.time! ? -1 : 1)
    .map((run) => ({ run, names: launched(run).map(plainName) }));
  const arrived = facts.of(attachment).filter((mail) => mail.time && mail.direction !== "sent");
  for (const mail of arrived.sort((a, b) => a.time! < b.time! ? -1 : 1)) {
    const name = plainName(mail.path ?? "");
    const noted = facts.of(presence).filter((row) => hashAgrees(mail, row));
    // A record's hash is that of its program, and says nothing of a script or a zip.
    const all = starts.filter(({ run, names }) =>
      (mail.program ? hashAgrees(mail, run) : undefined) ??
        (names.includes(name) || noted.some((row) => byPath(row) === byPath(run)))
    ).map(({ run }) => run);
    const isAfter = (run: Run): boolean => secondsBetween(mail.time!, run.time!) >= -SKEW_SECONDS;
    const runs = all.filter(isAfter);
    if (runs.length === 0) continue;
    const key = `${mail.from} ${mail.hashes.sha256}`;
    // Many programs are called `setup.exe`, so an earlier start counts by its hash or its place.
    const before = all.filter((run) => !isAfter(run));
    const places = new Set(before.map(placeOf));
    const earlier = before.find((run) => hashAgrees(mail, run)) ??
      (runs.every((run) => places.has(placeOf(run))) ? before[0] : undefined);
    leads.getOrInsert(key, { key, observations: [mail, runs[0]], mail, runs, earlier, noted });
  }
  return [...leads.values()];
}

/** A program, a script or a zip came by mail, and then ran. */
export const attachmentRan: Rule = defineRule<RanLead>({
  id: "mail.attachment-ran",
  kind: "phishing-attachment",
  techniques: ["T1566.001", "T1204.002"],
  analyst: "network",
  scope: "host",
  survey: (scope) =>
    scope.has("mail") && scope.providing(execution).length > 0
      ? [traceAttachments.call({ host: scope.host })]
      : [],
  raise,
  checks: [{
    id: "ran-before",
    role: "explain",
    question: "Was it in use on this machine before the message came?",
    settle: ({ earlier, runs }) =>
      earlier
        ? holds(`${earlier.artifact} has it running at ${earlier.time}.`, earlier)
        : refuted(`Its first recorded start from that place is at ${runs[0].time}.`),
  }, {
    id: "colleague",
    role: "explain",
    question: "Did it come, under its true name, from within the recipient's organisation?",
    settle({ mail }) {
      if (!mail.from || mail.to.length === 0) return untestable("An address is missing.", mail);
      if (!mail.to.every((address) => areColleagues(mail.from!, address))) {
        return refuted(`${mail.from} is outside it.`, mail);
      }
      const sign = deception(mail);
      if (sign) return refuted(`It claims to be from ${mail.from}, but ${sign}.`, mail);
      return mail.authentic
        ? holds(`It is from ${mail.from}, and passed DMARC.`, mail)
        : untestable(`It claims to be from ${mail.from}, and no server vouches for that.`, mail);
    },
  }, {
    id: "deceptive",
    role: "gate",
    question: "Does the message disguise its attachment or its sender?",
    settle({ mail }) {
      const sign = deception(mail);
      return sign ? holds(`It does: ${sign}.`, mail) : refuted("It shows no sign of that.", mail);
    },
  }, {
    id: "same-content",
    role: "establish",
    question: "Does a hash show that what ran is the attachment?",
    ask: (_leads, { host }) => [matchAttachments.call({ host })],
    settle({ mail, runs, noted }, facts) {
      const copies = [...noted, ...facts.where(hashedFile, byHash, mail.hashes.sha256)];
      for (const run of runs) {
        const paths = launched(run).map((path) => comparablePath(path));
        const proof: Observation | undefined = hashAgrees(mail, run)
          ? run
          : copies.find((copy) => paths.includes(byPath(copy)));
        if (!proof) continue;
        const reason = `${run.artifact} has it starting at ${run.time}, and ${proof.path} has ` +
          "the attachment's hash.";
        return holds(reason, mail, run, proof);
      }
      return untestable("Only the name agrees: no source has the hash of what ran.");
    },
  }],
  describe: ({ mail, runs: [run] }, settled) => {
    const proven = settled.get("same-content")?.result === "holds";
    const what = `${mail.path ?? "A program"}, attached to mail from ${mail.from},`;
    return {
      title: proven ? `${what} then ran` : `${what} has the name of something that then ran`,
      severity: deception(mail) ? "high" : "medium",
      time: run.time,
      subject: { path: run.path, attachment: mail.path, sha256: mail.hashes.sha256 },
      details: { sender: mail.from, subject: mail.subject, arrived: mail.time },
    };
  },
});

function deception(mail: Mail): string | undefined {
  const [reply] = strangeReplies(mail);
  if (DISGUISE.test(mail.path ?? "")) return "the attachment is named to pass for a document";
  if (mail.authentic === false) return "it failed DMARC";
  // Help desks send tools too, and have replies go to their ticket system.
  if (reply && !mail.bulk && (!mail.authentic || isPersonal(reply))) {
    return `replies go to ${reply}`;
  }
}
