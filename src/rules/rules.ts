import type { Rule } from "./rule.ts";

interface Area {
  /** The kinds of source, or of the user's input, that its rules can raise a lead from. */
  kinds: string[];
  load(): Promise<{ rules: Rule[] }>;
}

const STREAMS = ["mft", "logfile", "usn"];
const HOST = ["evtx", "prefetch", "registry", "lnk", "jumplist", "task", "plaso"];

const AREAS: Area[] = [
  { kinds: STREAMS, load: () => import("./timestomp/rules.ts") },
  { kinds: STREAMS, load: () => import("./tampering/rules.ts") },
  { kinds: [...STREAMS, "partitions"], load: () => import("./disk/rules.ts") },
  { kinds: ["evtx", "memory", "plaso"], load: () => import("./events/rules.ts") },
  { kinds: HOST, load: () => import("./host/rules.ts") },
  { kinds: ["memory"], load: () => import("./memory/rules.ts") },
  { kinds: ["pcap"], load: () => import("./network/rules.ts") },
  { kinds: ["browser", "mail"], load: () => import("./exfiltration/rules.ts") },
  {
    kinds: ["yara", "iocs", "memory", "partitions", "ntfs"],
    load: () => import("./content/rules.ts"),
  },
];

/** The rules that evidence of these kinds calls for. The others are never loaded. */
export async function rulesFor(kinds: Set<string>): Promise<Rule[]> {
  const needed = AREAS.filter((area) => area.kinds.some((kind) => kinds.has(kind)));
  return (await Promise.all(needed.map((area) => area.load()))).flatMap(({ rules }) => rules);
}
