import { tools as browser } from "./browser/tools.ts";
import { tools as content } from "./content/tools.ts";
import { tools as events } from "./events/tools.ts";
import { tools as external } from "./external/tools.ts";
import { tools as traces } from "./host/tools.ts";
import * as host from "./host_tools.ts";
import { tools as journals } from "./journals/tools.ts";
import { tools as mail } from "./mail/tools.ts";
import { tools as memory } from "./memory/tools.ts";
import { tools as network } from "./network/tools.ts";
import { tools as ntfs } from "./ntfs/tools.ts";
import { tools as tampering } from "./tampering/tools.ts";
import type { Tool } from "./tool.ts";
import { discoverEvidence, listCoverage } from "./triage_tools.ts";
import { tools as windows } from "./windows/tools.ts";

/** Every tool that reads evidence. Rules name their tools directly, so the policy never loads this. */
export const evidenceTools: Tool[] = [
  discoverEvidence,
  listCoverage,
  ...journals,
  ...tampering,
  ...ntfs,
  ...Object.values(host),
  ...traces,
  ...events,
  ...windows,
  ...network,
  ...browser,
  ...mail,
  ...memory,
  ...content,
  ...external,
];
