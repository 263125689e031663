import type { Rule } from "../rule.ts";
import { clockSetBack } from "./clock_step.ts";
import { journalDeleted } from "./journal_deletion.ts";
import { ransomware } from "./ransomware.ts";
import { secureDeletion } from "./secure_deletion.ts";

export const rules: Rule[] = [secureDeletion, journalDeleted, clockSetBack, ransomware];
