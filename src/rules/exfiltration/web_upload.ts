import { secondsBetween } from "../../formats/time.ts";
import { byPath } from "../../formats/windows_path.ts";
import { download, uploadPage } from "../../tools/browser/observations.ts";
import { isPersonal } from "../../tools/browser/services.ts";
import { listDownloads, listOpenings, listUploadPages } from "../../tools/browser/tools.ts";
import { listConnections } from "../../tools/host_tools.ts";
import { flow } from "../../tools/network/observations.ts";
import type { Observed } from "../../tools/observation.ts";
import type { Facts } from "../facts.ts";
import { isUnder } from "../network/conversation.ts";
import { defineRule, holds, type Lead, refuted, type Rule, untestable } from "../rule.ts";
import { openedDocuments, type Opening, timeline } from "./nearby.ts";

type Page = Observed<typeof uploadPage>;

interface UploadLead extends Lead {
  /** Each document once, oldest first, with the page that was open nearest to it. */
  pairs: { opened: Opening; page: Page }[];
}

const NEAR_SECONDS = 600;
const MAX_EXHIBITS = 10;
/** Below this, a page's own requests come to as much as the file. */
const TELLING_SIZE = 100_000;
/** Base64 adds a third, and TLS a little more. */
const MAX_OVERHEAD = 1.5;
/** Webmail names the mailbox in its title: `Inbox - ana@example.com - Gmail`. */
const ACCOUNT = / - ([^\s@]+@[^\s@]+) - [^@]*$/;

const accountOf = ({ title }: Page): string | undefined =>
  ACCOUNT.exec(title ?? "")?.[1].toLowerCase();

function raise(facts: Facts): UploadLead[] {
  const documents = openedDocuments(facts).sort((a, b) => a.time! < b.time! ? -1 : 1);
  const mailboxes = Map.groupBy(
    facts.of(uploadPage),
    (page) => `${page.service} ${accountOf(page) ?? ""}`.trim(),
  );
  return [...mailboxes].flatMap(([key, pages]) => {
    const around = timeline(pages);
    const byFile = new Map<string, UploadLead["pairs"][number]>();
    for (const opened of documents) {
      const page = around(opened.time!, NEAR_SECONDS, 0).at(-1) ??
        around(opened.time!, 0, NEAR_SECONDS)[0];
      if (page && !byFile.get(byPath(opened))?.opened.size) {
        byFile.set(byPath(opened), { opened, page });
      }
    }
    const pairs = [...byFile.values()];
    const observations = pairs.slice(0, MAX_EXHIBITS).flatMap(({ page, opened }) => [page, opened]);
    return pairs.length > 0 ? { key, pairs, observations } : [];
  });
}

/** Documents were opened while a page that can send them to a public service was open too. */
export const webUpload: Rule = defineRule<UploadLead>({
  id: "exfiltration.web-upload",
  kind: "cloud-upload",
  techniques: ["T1567.002"],
  analyst: "network",
  scope: "host",
  survey: (scope) =>
    scope.has("browser")
      ? [listUploadPages, listOpenings].map((tool) => tool.call({ host: scope.host }))
      : [],
  raise,
  checks: [{
    id: "work-account",
    role: "explain",
    question: "Is the mailbox an organisation's own, which the service only hosts?",
    applies: ({ pairs: [{ page }] }) => page.channel === "webmail",
    settle({ pairs: [{ page }] }) {
      const account = accountOf(page);
      if (!account) return untestable("The page's title names no mailbox.", page);
      return isPersonal(account)
        ? refuted(`The mailbox is ${account}, at a domain that is open to anyone.`, page)
        : holds(`The mailbox is ${account}.`, page);
    },
  }, {
    id: "downloaded",
    role: "explain",
    question: "Had the browser just downloaded the documents, so that they came in?",
    ask: (_leads, { host }) => [listDownloads.call({ host })],
    settle({ pairs }, facts) {
      const saved = pairs.map(({ opened }) =>
        facts.where(download, byPath, byPath(opened)).find(({ time }) =>
          time && Math.abs(secondsBetween(time, opened.time!)) <= NEAR_SECONDS
        )
      );
      const other = pairs[saved.indexOf(undefined)]?.opened;
      return other
        ? refuted(`No download made ${other.path} at that time.`)
        : holds(`Each was saved then, the first from ${saved[0]!.url}.`, saved[0]!);
    },
  }, {
    id: "bytes-sent",
    role: "establish",
    question: "Does a capture show as many bytes as a document has going to the service then?",
    ask: (leads, scope) =>
      [...new Set(scope.has("pcap") ? leads.flatMap(({ pairs }) => pairs[0].page.domains) : [])]
        .map((contains) => listConnections.call({ host: scope.host, kinds: ["pcap"], contains })),
    settle({ pairs }, facts) {
      const { domains, service } = pairs[0].page;
      const around = timeline(
        facts.of(flow).filter(({ domain = "" }) => domains.some((one) => isUnder(domain, one))),
      );
      for (const { opened, opened: { size = 0 }, page } of pairs) {
        const sent = around(opened.time!, NEAR_SECONDS, NEAR_SECONDS).find((
          { bytes_sent = 0, bytes_received = 0 },
        ) =>
          size >= TELLING_SIZE && bytes_sent >= size && bytes_sent <= MAX_OVERHEAD * size &&
          // An hour of reading mail sends as much, in requests, and takes back far more.
          bytes_sent > bytes_received
        );
        if (!sent) continue;
        const reason = `${sent.source_address} sent ${sent.bytes_sent} bytes to ${sent.domain} ` +
          `at ${sent.time}, and ${opened.path} has ${size}.`;
        return holds(reason, sent, opened, page);
      }
      return untestable(`No capture shows a transfer of such a size to ${service}.`);
    },
  }, {
    id: "content-seen",
    role: "gate",
    question: "Does a source show that what was sent is the document?",
    settle: ({ pairs: [{ page }] }) =>
      untestable(`The transfer is encrypted. Only ${page.service}'s own records name the file.`),
  }],
  describe({ pairs, pairs: [{ page, opened }] }, settled) {
    const sent = settled.get("bytes-sent")?.result === "holds";
    const what = pairs.length === 1 ? `${opened.path} was` : `${pairs.length} documents were`;
    return {
      ...page.channel === "webmail" && { kind: "webmail-upload", techniques: ["T1567"] },
      title: `${what} opened within minutes of a visit to ${page.service}` +
        (sent ? ", and a transfer of matching size went there" : ""),
      severity: sent ? "high" : pairs.length >= 3 ? "medium" : "low",
      time: opened.time,
      subject: { path: opened.path, service: page.service, url: page.url },
      members: pairs.map(({ opened: { path, time }, page: { url } }) => ({ path, time, url })),
    };
  },
});
