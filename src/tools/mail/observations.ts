import type { Attachment } from "../../formats/mail/attachment.ts";
import type { Heading } from "../../formats/mail/heading.ts";
import { defineObservation, type ObservationType } from "../observation.ts";

interface MessageFields extends Heading {
  attachments: Attachment[];
}

export const message: ObservationType<MessageFields> = defineObservation("message");

/** A server's clock and a workstation's differ. */
export const SKEW_SECONDS = 300;

/** A file in a message, with that message's heading. Its `path` is only the name that it was given. */
export const attachment: ObservationType<
  Heading & Omit<Attachment, "name"> & { path: string | null }
> = defineObservation("attachment");

/** The first of the messages in which one sender asks for replies at the same other addresses. */
export const replyAddress: ObservationType<Heading & { messages: number }> = defineObservation(
  "reply-address",
);

/** A file's content was hashed. */
export const hashedFile: ObservationType<
  { path: string; size: number; sha256: string; created: string | null }
> = defineObservation("hashed-file");
