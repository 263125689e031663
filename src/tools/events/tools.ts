import { z } from "zod";
import type { Heading } from "../../formats/sigma/rules.ts";
import { FILTER, HostArgument } from "../filter.ts";
import { searched } from "../list.ts";
import { ArgumentError, defineTool, type Tool } from "../tool.ts";
import type { EventLog } from "./event_log.ts";
import { logEvent } from "./observed.ts";

export const listEvents = defineTool({
  name: "list_events",
  description: "Lists the events of a host's logs and their exports, in order of time.",
  proves: "Windows logged the event. What is not audited, or has rolled over, leaves none.",
  roles: ["disk", "network"],
  input: {
    host: HostArgument,
    channel: z.string().optional().describe("Such as Security, in any case."),
    provider: z.string().optional(),
    event_ids: z.array(z.number().int()).optional(),
    where: z.record(z.string(), z.array(z.string())).optional()
      .describe(
        'Fields and the values that each may have, in any case: {"LogonType": ["3", "10"]}.',
      ),
    recovered: z.boolean().optional().describe("Only records from slack, or only those in use."),
    contains: FILTER.contains,
    from: FILTER.from,
    to: FILTER.to,
  },
  async run({ host, ...filter }, context) {
    const logs: EventLog[] = [];
    const sources = context.inventory.host(host).providing(logEvent);
    for (const source of sources) {
      const log = await context.load(source);
      if (log) logs.push(log as EventLog);
    }
    const { eventsOf } = await import("./listing.ts");
    return { observations: eventsOf(logs, filter), summary: searched(sources) };
  },
});

export const matchSigma = defineTool({
  name: "match_sigma",
  description: "Lists what Sigma rules match in a host's events and command lines.",
  proves: "An event has the pattern. It does not show that a command worked, or why it was run.",
  roles: ["disk", "memory", "network"],
  input: {
    host: HostArgument,
    rules: z.string().optional()
      .describe("`user` for those of --sigma, or a bundled kind such as log-clearing. Else all."),
  },
  async run({ host, rules: which }, context) {
    const [{ notRun, sigmaOf }, { matchesOf }] = await Promise.all([
      import("./sigma.ts"),
      import("./matches.ts"),
    ]);
    const sigma = await sigmaOf(context.job);
    const sets = which === "user"
      ? [sigma.user]
      : which
      ? [sigma.bundled]
      : [sigma.bundled, sigma.user];
    const isWanted = ({ file }: Pick<Heading, "file">): boolean =>
      !which || which === "user" || file === `sigma/${which}.yml`;
    const rules = {
      detections: sets.flatMap((set) => set.detections).filter(isWanted),
      correlations: sets.flatMap((set) => set.correlations).filter(isWanted),
      unsupported: sets.flatMap((set) => set.unsupported).filter(isWanted),
    };
    if (which && which !== "user" && rules.detections.length === 0) {
      const kinds = new Set(sigma.bundled.detections.map(({ file }) => file.slice(6, -4)));
      throw new ArgumentError(`Give \`rules\` as one of: user, ${[...kinds].join(", ")}.`);
    }
    for (const row of notRun(rules.unsupported, sigma.user)) context.gap(row);
    return {
      observations: await matchesOf(context, context.inventory.host(host), sigma, rules),
      summary: {
        rules: rules.detections.length + rules.correlations.length,
        not_run: rules.unsupported.length || undefined,
      },
    };
  },
});

export const tools: Tool[] = [listEvents, matchSigma];
