// Every image loads this file, so each tool imports what does its work only when it is called.
import { z } from "zod";
import type { Coverage } from "../../guard/coverage.ts";
import type { Context } from "../context.ts";
import { remembered } from "../external/cache.ts";
import { FILTER, HostArgument, SourceArgument } from "../filter.ts";
import { Scope } from "../scope.ts";
import type { Observation } from "../observation.ts";
import { ArgumentError, defineTool, type Found, type Tool } from "../tool.ts";
import { fileEntropy } from "./observations.ts";

const SPACE = {
  host: HostArgument,
  source: z.string().optional().describe(
    "One disk, volume, image or file. Without it, all of the host's free and wiped space.",
  ),
};
const CalledFor = z.boolean().optional().describe(
  "Only memory and wiped space, and free space if a log was cleared or a disk's start wiped.",
);

const IfGiven = z.boolean().optional().describe("Gives no error if the examiner supplied none.");

type Where = { host?: string; source?: string };

export const yaraScan: Tool<Where & { if_given?: boolean }> = defineTool({
  name: "yara_scan",
  description: "Runs the examiner's YARA rules on files in folders, archives and volumes.",
  proves: "The file's bytes fit the rule. It does not show that the file ran, or is harmful.",
  roles: ["disk", "memory"],
  input: {
    host: HostArgument,
    source: z.string().optional().describe("Only the file with this id, or those below it."),
    if_given: IfGiven,
  },
  async run({ if_given, ...args }, context) {
    if (!isGiven(context, "yara", if_given)) return { observations: [] };
    const { scanFiles } = await import("./yara.ts");
    return await once(
      context,
      ["yara", args],
      (own) => scanFiles(own, hostOf(own, args), args.source),
    );
  },
});

export const sweepIndicators: Tool<{ host?: string; if_given?: boolean }> = defineTool({
  name: "sweep_indicators",
  description:
    "Seeks the examiner's indicators in file names and hashes, and in all that is recorded.",
  proves: "The evidence holds the value. Whether it is bad rests on whoever made the list.",
  roles: ["disk", "memory", "network"],
  input: { host: HostArgument, if_given: IfGiven },
  async run({ if_given, ...args }, context) {
    if (!isGiven(context, "iocs", if_given)) return { observations: [] };
    const { sweep } = await import("./sweep.ts");
    return await once(context, ["sweep", args], (own) => sweep(own, hostOf(own, args)));
  },
});

export const nsrlLookup: Tool<{ hashes: string[] }> = defineTool({
  name: "nsrl_lookup",
  description: "Says which hashes are in the examiner's NSRL lists of known software.",
  proves: "A published product has a file with that hash. Known software can still be misused.",
  roles: ["disk", "memory"],
  input: {
    hashes: z.array(z.string().regex(/^([\da-f]{40}|[\da-f]{64})$/i))
      .describe("SHA-256 for an RDS v3 database, SHA-1 for the legacy text."),
  },
  async run({ hashes }, context) {
    const observations = await (await import("./known.ts")).lookUp(context, hashes);
    return { observations, summary: { lists: context.job.inputs.nsrl.length } };
  },
});

const measureFile: Tool = defineTool({
  name: "file_entropy",
  description:
    "Gives a file's entropy in bits a byte, and that of its most and least random parts.",
  proves: "Near 8 the bytes look random: compressed, packed or encrypted. It does not say which.",
  roles: ["disk", "memory"],
  input: { source: SourceArgument },
  async run({ source }, context) {
    const { measureEntropy } = await import("./measure.ts");
    const fields = await measureEntropy(await context.inventory.bytes(source), context);
    const cited = [{ source, offset: 0, length: fields.size }];
    return { observations: [fileEntropy.make("content", cited, fields)] };
  },
});

export const carvePrograms: Tool<Where> = defineTool({
  name: "carve_programs",
  description:
    "Recovers Windows programs from free and wiped space, with their hashes. It is slow.",
  proves:
    "A program was once stored there. If it lay in pieces, its later bytes and hashes are wrong.",
  roles: ["disk"],
  input: SPACE,
  async run(args, context) {
    const [{ spacesOf }, { carve }] = await Promise.all([
      import("./spaces.ts"),
      import("./programs.ts"),
    ]);
    return await once(context, ["programs", args], async (own) => {
      const carved = [];
      for (const space of await spacesOf(own, hostOf(own, args), args.source)) {
        // In memory a program's pages are scattered, and not laid out as its file is.
        if (space.nature !== "memory") carved.push(await carve(own, space));
      }
      return carved.flat();
    });
  },
});

const carveEvents: Tool = defineTool({
  name: "carve_events",
  description: "Lists events that no log has, from chunks in free space, wiped space and memory.",
  proves: "Some log once held the event. It need not have been a log of this machine.",
  roles: ["disk", "memory"],
  input: {
    ...SPACE,
    event_ids: z.array(z.number().int()).optional(),
    contains: FILTER.contains,
    from: FILTER.from,
    to: FILTER.to,
  },
  async run({ host, source, ...filter }, context) {
    const { carvedEvents } = await import("./events.ts");
    const { eventsOf } = await import("../events/listing.ts");
    const log = await carvedEvents(context, hostOf(context, { host, source }), { source });
    return { observations: eventsOf([log], filter) };
  },
});

export const matchCarvedEvents: Tool<Where & { rules?: string; called_for?: boolean }> = defineTool(
  {
    name: "match_carved_events",
    description: "As match_sigma, on the events that carve_events finds.",
    proves: "An event that some log once held has the pattern.",
    roles: ["disk", "memory"],
    input: {
      ...SPACE,
      rules: z.string().optional().describe("As for match_sigma."),
      called_for: CalledFor,
    },
    async run(args, context) {
      const { carvedEvents, matchCarved } = await import("./events.ts");
      const host = hostOf(context, args);
      return await matchCarved(context, host, await carvedEvents(context, host, args), args.rules);
    },
  },
);

function isGiven({ job }: Context, input: "yara" | "iocs", optional = false): boolean {
  const given = job.inputs[input].length > 0;
  if (given || optional) return given;
  throw new ArgumentError(`There is nothing to look for. The examiner gives it with --${input}.`);
}

/** Evidence of no known kind, such as a folder of programs or a wiped disk, has no host. */
function hostOf({ inventory }: Context, { host, source }: Where): Scope {
  if (inventory.hosts.size === 0) return new Scope(".", null, []);
  return inventory.host(host ?? inventory.sources.get(source ?? "")?.host);
}

/** Does slow work once for all the pages of its result, and repeats its gaps on each. */
async function once(
  context: Context,
  key: unknown,
  work: (context: Context) => Promise<Observation[]>,
): Promise<Found> {
  const { observations, rows } = await remembered(context, JSON.stringify(key), async () => {
    const rows: Coverage[] = [];
    return { rows, observations: await work({ ...context, gap: (row) => rows.push(row) }) };
  });
  for (const row of rows) context.gap(row);
  return { observations };
}

export const tools: Tool[] = [
  yaraScan,
  sweepIndicators,
  nsrlLookup,
  measureFile,
  carvePrograms,
  carveEvents,
  matchCarvedEvents,
];
