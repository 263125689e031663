import type { Rule } from "../rule.ts";
import { attachmentRan } from "./attachment_ran.ts";
import { mailedFile } from "./mailed_file.ts";
import { divertedReply } from "./reply_address.ts";
import { stagedArchive } from "./staged_archive.ts";
import { webUpload } from "./web_upload.ts";

export const rules: Rule[] = [webUpload, stagedArchive, mailedFile, attachmentRan, divertedReply];
