import type { Attachment } from "../../formats/mail/attachment.ts";
import type { Context } from "../context.ts";
import { FILTER, HostArgument, matching } from "../filter.ts";
import { execution, presence } from "../host_observations.ts";
import { defineListTool, gather, type ListTool, searched } from "../list.ts";
import { lazyRows, type Observed } from "../observation.ts";
import type { Scope } from "../scope.ts";
import { defineTool, type Tool } from "../tool.ts";
import { isLaunchable, launched, plainName } from "./launches.ts";
import { type Mailbox, observeAttachments, observeMessage } from "./mailbox.ts";
import { attachment, message, replyAddress } from "./observations.ts";

const { contains, from, to } = FILTER;

const listMessages: Tool = defineTool({
  name: "list_messages",
  description: "Lists mail: sender, recipients, subject and attachments. Bodies are not searched.",
  proves: "The mailbox holds the message. Its sender and date are whatever it claims.",
  roles: ["network"],
  input: { host: HostArgument, contains, from, to },
  async run({ host, ...filter }, context) {
    const scope = context.inventory.host(host);
    const boxes = await mailboxesOf(context, scope);
    const all = boxes.flatMap((box) => box.letters.map((letter) => ({ box, letter })));
    const make = ({ box, letter }: typeof all[number]): Observed<typeof message> =>
      observeMessage(box, letter);
    const keep = matching(filter);
    const narrowed = Object.values(filter).some(Boolean);
    return {
      observations: lazyRows(narrowed ? all.filter((one) => keep(make(one))) : all, make),
      summary: searched(scope.providing(message)),
    };
  },
});

const listAttachments: ListTool = defineListTool(attachment, {
  name: "list_attachments",
  description: "Lists the files attached to mail, with their hashes and their messages.",
  proves: "The message carried the file. It does not show that anyone opened it.",
  roles: ["network"],
});

export const listReplyAddresses: ListTool = defineListTool(replyAddress, {
  name: "list_reply_addresses",
  description: "Lists senders who ask for replies at another address, with a count of messages.",
  proves: "A reply would go elsewhere. Lists, newsletters and help desks all ask for that.",
  roles: ["network"],
});

export const matchAttachments: Tool<{ host?: string }> = defineTool({
  name: "match_attachments",
  description: "Finds the attachments that are also files on a host, by hash, and those files.",
  proves: "Both have the same bytes. Without an image, few files have content to compare.",
  roles: ["network"],
  input: { host: HostArgument },
  async run({ host }, context) {
    const scope = context.inventory.host(host);
    const boxes = await mailboxesOf(context, scope);
    const { copiesOf } = await import("./copies.ts");
    const files = boxes.flatMap(({ letters }) => letters.flatMap((one) => one.attachments ?? []));
    const { found, unread } = await copiesOf(context, scope, files.filter(({ inline }) => !inline));
    const hashes = new Set(found.map(({ sha256 }) => sha256));
    const attached = attachedIn(boxes, (file) => hashes.has(file.hashes.sha256));
    return { observations: [...attached, ...found], summary: { same_size_not_compared: unread } };
  },
});

export const traceAttachments: Tool<{ host?: string }> = defineTool({
  name: "trace_attachments",
  description: "Finds attached programs, scripts and zips whose name or hash is in a record of a " +
    "program's start, and gives those records and what Amcache has of them.",
  proves: "Something of that name ran. Only a hash shows that it was the attachment.",
  roles: ["network"],
  input: { host: HostArgument },
  async run({ host }, context) {
    const scope = context.inventory.host(host);
    const attached = attachedIn(
      await mailboxesOf(context, scope),
      ({ name, program }) => program || isLaunchable(name ?? ""),
    );
    if (attached.length === 0) return { observations: [] };
    const hashes = new Set(attached.flatMap((file) => Object.values(file.hashes)));
    const hasHash = (row: { hashes?: Record<string, string> }): boolean =>
      Object.values(row.hashes ?? {}).some((hash) => hashes.has(hash));
    const noted = (await gather(context, scope, presence, { kinds: ["registry"] })).filter(hasHash);
    const names = new Set([...attached, ...noted].map(({ path }) => plainName(path ?? "")));
    const runs = (await gather(context, scope, execution))
      .filter((run) => hasHash(run) || launched(run).some((file) => names.has(plainName(file))));
    return { observations: runs.length > 0 ? [...attached, ...runs, ...noted] : [] };
  },
});

async function mailboxesOf(context: Context, host: Scope): Promise<Mailbox[]> {
  const boxes: Mailbox[] = [];
  for (const source of host.providing(message)) {
    const box = await context.load(source);
    if (box) boxes.push(box as Mailbox);
  }
  return boxes;
}

function attachedIn(
  boxes: Mailbox[],
  keep: (file: Attachment) => boolean,
): Observed<typeof attachment>[] {
  return boxes.flatMap((box) => [...observeAttachments(box, keep)]);
}

export const tools: Tool[] = [
  listMessages,
  listAttachments,
  listReplyAddresses,
  matchAttachments,
  traceAttachments,
];
