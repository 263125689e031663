import type { Rule } from "../rule.ts";
import { carvedEventRules, wipedVolume } from "./carving.ts";
import { indicator } from "./indicator.ts";
import { yara } from "./yara.ts";

export const rules: Rule[] = [yara, indicator, wipedVolume, ...carvedEventRules];
