import { HostArgument } from "../filter.ts";
import { logon, type LogonFields } from "../host_observations.ts";
import { gather, searched } from "../list.ts";
import { defineObservation, type ObservationType, type Observed } from "../observation.ts";
import { defineTool, type Tool } from "../tool.ts";

/** Logons that differ only in time and session. `time` is that of the first, which is cited. */
export const logonCount: ObservationType<
  Omit<LogonFields, "logon_id" | "package"> & { count: number; last: string }
> = defineObservation("logon-count");

export const countLogons: Tool<{ host?: string }> = defineTool({
  name: "count_logons",
  description: "Counts logons and failed attempts by account, origin and type. Start here.",
  proves: "An account was used. It does not show who used it.",
  roles: ["disk", "network"],
  input: { host: HostArgument },
  async run({ host }, context) {
    const scope = context.inventory.host(host);
    const groups = new Map<string, Observed<typeof logonCount>>();
    for (const row of await gather(context, scope, logon)) {
      const { success, user, domain, logon_type, computer, from_address, from_computer } = row;
      const alike = { success, user, domain, logon_type, computer, from_address, from_computer };
      const { time, citations } = row;
      const group = groups.getOrInsertComputed(
        JSON.stringify(alike),
        () => logonCount.make(row.class, citations, { ...alike, time, last: time, count: 0 }),
      );
      group.count++;
      if (time < group.time) Object.assign(group, { time, citations, class: row.class });
      if (time > group.last) group.last = time;
    }
    return { observations: [...groups.values()], summary: searched(scope.providing(logon)) };
  },
});
