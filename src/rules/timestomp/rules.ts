import type { Rule } from "../rule.ts";
import { timestomp } from "./timestomp.ts";

export const rules: Rule[] = [timestomp];
