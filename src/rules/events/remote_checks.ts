// What a match is tested with when another machine is behind it.
import { logEvent } from "../../tools/events/observed.ts";
import { listEvents } from "../../tools/events/tools.ts";
import { connection, logon } from "../../tools/host_observations.ts";
import { listConnections, listLogons } from "../../tools/host_tools.ts";
import { holds, refuted, untestable } from "../rule.ts";
import { around, dated, HOUR, type MatchCheck } from "./checks.ts";
import { addressIn, areNear, commandOf, isAct } from "./leads.ts";

export const sharedAddress: MatchCheck = {
  id: "shared-address",
  role: "explain",
  question: "Is the address a gateway, through which many people log on and some mistype?",
  applies: ({ first }) => isAct(first),
  ask: (leads, { host }) =>
    dated(leads).map((match) =>
      listEvents.call({
        host,
        // A domain controller records a right password as a Kerberos ticket.
        event_ids: [4624, 4768],
        where: { IpAddress: [addressIn(match)!, `::ffff:${addressIn(match)}`] },
        ...around(match, 24 * HOUR, HOUR),
      })
    ),
  settle({ first }, facts) {
    const failed = new Set(first.values?.map(accountOf));
    const successes = facts.of(logEvent).filter((event) =>
      addressIn(event) === addressIn(first) && !Number(event.fields.Status)
    );
    const earlier = successes.filter(({ time }) => time! < first.time!);
    const accountsIn = (
      events: typeof successes,
    ): typeof successes => [
      ...new Map(events.map((event) => [accountOf(event.fields.TargetUserName), event])).values(),
    ];
    const regularsIn = (events: typeof successes): typeof successes =>
      accountsIn(events).filter(({ fields }) => failed.has(accountOf(fields.TargetUserName)));
    const regulars = regularsIn(earlier);
    const counts =
      `${regulars.length} of the ${failed.size} accounts had logged on from it the day before.`;
    if (regulars.length * 2 > failed.size) return holds(counts, ...regulars.slice(0, 5));
    if (accountsIn(earlier).length > 2) return untestable(counts, earlier[0]);
    const retried = regularsIn(successes);
    return retried.length * 2 > failed.size
      ? untestable(
        `${retried.length} of them went on to log on, as those who mistype do.`,
        retried[0],
      )
      : refuted(counts);
  },
};

/** People type their name with and without its domain. */
function accountOf(name = ""): string {
  return name.toLowerCase().replace(/^.*\\|@.*/g, "");
}

export const cameFromOutside: MatchCheck = {
  id: "remote-logon",
  role: "premise",
  question: "Had someone just logged on from another machine?",
  applies: ({ first }) => isAct(first),
  ask: (leads, { host }) =>
    dated(leads).map((match) => listLogons.call({ host, ...around(match, 120, 2) })),
  settle({ first }, facts) {
    const arrival = facts.of(logon).findLast((one) =>
      one.success && one.logon_type === 3 && one.computer === first.computer &&
      areNear(one, first, 120) && !/\$$|^anonymous/i.test(one.user) &&
      !/^(127\.|::1$)/.test(one.from_address ?? "::1")
    );
    return arrival
      ? holds(`${arrival.user} logged on from ${arrival.from_address} at ${arrival.time}.`, arrival)
      : untestable("No network logon is recorded in the two minutes before.");
  },
};

export const administratorsTool: MatchCheck = {
  id: "administration",
  role: "explain",
  question: "Is it an administrator's remote tool, in its ordinary use?",
  applies: ({ first }) => isAct(first),
  settle: ({ first }) =>
    /__\d{6}|__output|\\\\\.\\pipe\\/.test(commandOf(first) ?? "")
      ? refuted("It passes its output through a scratch file or pipe, as attack kits do.", first)
      : untestable("Administrators use such tools too, and the event is the same.", first),
};

export const addressConnected: MatchCheck = {
  id: "connected",
  role: "corroborate",
  question: "Did another source see the address connect at that time?",
  applies: ({ first }) => isAct(first),
  ask: (leads, { host }) =>
    dated(leads).map((match) =>
      listConnections.call({ host, contains: addressIn(match), ...around(match, 60, 60) })
    ),
  settle({ first }, facts) {
    const seen = facts.of(connection).find((one) =>
      one.class !== first.class && one.source_address === addressIn(first) &&
      areNear(one, first, 60)
    );
    return seen
      ? holds(`${seen.artifact} has it connecting to port ${seen.destination_port}.`, seen)
      : untestable("No other source records its connections.");
  },
};
