import type { Rule } from "../rule.ts";
import { missingPrefetch, vanishedProgram } from "./absences.ts";
import { causality } from "./causality.ts";
import { masquerading } from "./masquerading.ts";
import { persistence } from "./persistence.ts";
import { shimcacheOnly } from "./shimcache.ts";
import { staging } from "./staging.ts";

export const rules: Rule[] = [
  persistence,
  masquerading,
  causality,
  vanishedProgram,
  missingPrefetch,
  shimcacheOnly,
  staging,
];
