import { z } from "zod";
import { discover } from "./discover.ts";
import { SourceArgument } from "./filter.ts";
import type { Inventory } from "./inventory.ts";
import { defineObservation, lazyRows, type ObservationType } from "./observation.ts";
import type { Source } from "./source.ts";
import { defineTool, type Tool } from "./tool.ts";

interface SourceFields {
  id: string;
  /** `null` for a file of no kind that we know. */
  kind: string | null;
  size: number;
  host: string | null;
  volume: string | null;
}

const sourceListed: ObservationType<SourceFields> = defineObservation("source");
const discoveries = new WeakMap<Inventory, Promise<void>>();

export const discoverEvidence: Tool<{ all?: boolean }> = defineTool({
  name: "discover_evidence",
  description: "Lists the hosts, volumes and sources in the evidence, through images and archives.",
  proves: "What is there to examine. It has not been read yet: list_coverage says how that went.",
  roles: ["triage", "disk", "memory", "network"],
  input: { all: z.boolean().optional().describe("List files of no known kind too.") },
  async run({ all }, context) {
    const { inventory } = context;
    await discoveries.getOrInsertComputed(inventory, () => discover(context));
    const ids = [...(all ? inventory.files : inventory.sources).keys()];
    const kinds = Map.groupBy(inventory.sources.values(), (source) => source.kind.kind);
    return {
      summary: {
        hosts: [...inventory.hosts.keys()],
        volumes: [...inventory.volumes.keys()],
        kinds: Object.fromEntries([...kinds].map(([kind, sources]) => [kind, sources.length])),
      },
      observations: lazyRows(ids, (id) => {
        const source = inventory.sources.get(id);
        return sourceListed.make("inventory", [], {
          id,
          kind: source?.kind.kind ?? null,
          size: inventory.file(id).size,
          host: source?.host ?? null,
          volume: source?.volume ?? null,
        });
      }),
    };
  },
});

/** The sources that are unread, or that some other call is still reading. */
export function unfinishedSources(inventory: Inventory): Source[] {
  const covered = new Set(inventory.coverage.map(({ source }) => source));
  return [...inventory.unread, ...inventory.sources.values().filter(({ id }) => !covered.has(id))];
}

export const listCoverage: Tool<{ source?: string }> = defineTool({
  name: "list_coverage",
  description: "Reads and hashes every source not yet read, and lists how much of each could be.",
  proves: "What was examined, over which times. Nothing is known of what is not `read`.",
  roles: ["triage"],
  input: { source: SourceArgument.optional() },
  async run({ source: only }, context) {
    const { inventory } = context;
    const id = only && inventory.file(only).id;
    for (const source of unfinishedSources(inventory)) {
      if (!id || source.id === id) await context.load(source);
    }
    await inventory.hashed();
    return {
      observations: lazyRows(
        inventory.coverage.filter((row) => !id || row.source === id),
        (row) => ({ type: "coverage", class: "inventory", ...row, citations: [] }),
      ),
    };
  },
});
