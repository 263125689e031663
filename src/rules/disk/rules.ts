import type { Rule } from "../rule.ts";
import { streamProgram } from "./stream_program.ts";
import { wipedGpt } from "./wiped_gpt.ts";

export const rules: Rule[] = [wipedGpt, streamProgram];
