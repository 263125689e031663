import type { Rule } from "../rule.ts";
import { beaconing } from "./beaconing.ts";
import { dnsTunnel } from "./dns_tunnel.ts";
import { unresolvedAddress } from "./unresolved.ts";
import { lopsidedUpload } from "./upload.ts";

export const rules: Rule[] = [beaconing, unresolvedAddress, dnsTunnel, lopsidedUpload];
