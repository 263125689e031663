// What the rules about conversations share.
import type { conversation } from "../../tools/network/observations.ts";
import type { Observed } from "../../tools/observation.ts";
import { type CheckSpec, type Description, holds, refuted, type Settled } from "../rule.ts";
import { type Crowd, crowded } from "./crowd.ts";
import { processesOf, type TrafficLead } from "./owners.ts";

export type Conversation = Observed<typeof conversation>;

export interface ConversationLead extends TrafficLead, Crowd<ConversationLead> {
  talk: Conversation;
}

/**
 * Names under which makers of systems, browsers and security software take updates, checks and
 * telemetry. No name is here under which a customer can put content or run code.
 */
const VENDOR_SERVICES = [
  "windowsupdate.com",
  "update.microsoft.com",
  "mp.microsoft.com",
  "data.microsoft.com",
  "wdcp.microsoft.com",
  "smartscreen.microsoft.com",
  "wns.windows.com",
  "msftconnecttest.com",
  "msftncsi.com",
  "update.googleapis.com",
  "safebrowsing.googleapis.com",
  "connectivitycheck.gstatic.com",
  "gvt1.com",
  "gvt2.com",
  "pki.goog",
  "detectportal.firefox.com",
  "telemetry.mozilla.org",
  "captive.apple.com",
  "push.apple.com",
  "connectivity-check.ubuntu.com",
  "ocsp.digicert.com",
  "lencr.org",
];

export const vendorService: CheckSpec<ConversationLead> = {
  id: "vendor-service",
  role: "explain",
  question: "Is the destination a maker's own service for updates, checks or telemetry?",
  settle({ talk }) {
    const { destination } = talk;
    if (!VENDOR_SERVICES.some((service) => isUnder(destination, service))) {
      return refuted(`${destination} is not among the services that we know.`, talk);
    }
    return talk.dns === "name"
      ? holds(`${destination} is such a service, and DNS gave these addresses for it.`, talk)
      : refuted(`The client named ${destination}, but DNS did not give it these addresses.`, talk);
  },
};

export function isUnder(name: string, domain: string): boolean {
  return name === domain || name.endsWith(`.${domain}`);
}

export function leadOf(talk: Conversation): ConversationLead {
  return {
    key: `${talk.client} ${talk.protocol} ${endpointOf(talk)}`,
    observations: [talk],
    talk,
    servers: talk.addresses,
    covers: (flow) =>
      flow.source_address === talk.client && flow.protocol === talk.protocol &&
      flow.destination_port === talk.port &&
      (flow.domain ?? flow.destination_address) === talk.destination,
  };
}

/** A lead for each conversation, but one for a destination that many clients treat alike. */
export function leadsOf(talks: Conversation[]): ConversationLead[] {
  const alike = ({ talk }: ConversationLead): string =>
    `${talk.protocol} ${endpointOf(talk)} ${talk.service} ${talk.dns} ${talk.answered > 0}`;
  return crowded(talks.map(leadOf), alike).map(({ crowd, ...lead }) =>
    !crowd ? lead : {
      ...lead,
      crowd,
      servers: [...new Set(crowd.flatMap(({ servers }) => servers))],
      covers: (flow) => crowd.some(({ covers }) => covers(flow)),
    }
  );
}

/** A finding's title, and the other clients that it stands for. */
export function withCrowd(
  title: string,
  crowd?: ConversationLead[],
): Pick<Description, "title" | "members"> {
  return !crowd ? { title } : {
    title: `${title}, and ${crowd.length - 1} more clients did likewise`,
    members: crowd.map(({ talk: { client, time, contacts, interval_seconds, bytes_sent } }) => (
      { client, time, contacts, interval_seconds, bytes_sent }
    )),
  };
}

export function endpointOf({ destination, port }: Conversation): string {
  const host = /^[\da-f]*:[\da-f:.]*$/.test(destination) ? `[${destination}]` : destination;
  return port === null ? host : `${host}:${port}`;
}

export function subjectOf(talk: Conversation, settled: Settled): Record<string, unknown> {
  const { client, destination, addresses, protocol, port } = talk;
  return { client, destination, addresses, protocol, port, processes: processesOf(settled) };
}
