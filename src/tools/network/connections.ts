import type { Capture } from "../../formats/pcap/capture.ts";
import type { Flow } from "../../formats/pcap/flows.ts";
import { formatOptionalTime } from "../../formats/time.ts";
import type { Observed } from "../observation.ts";
import { flow as flowType } from "./observations.ts";

/** What the DNS answers in some captures said of each address. */
export class Resolutions {
  /** By address, oldest first. */
  readonly #answers = new Map<string, { name: string; time: bigint }[]>();
  readonly #pairs = new Set<string>();
  readonly #firstAnswers = new Map<string, number>();

  constructor(captures: Capture[]) {
    const responses = captures.flatMap(({ dns }) => dns.filter(({ code }) => code !== null));
    for (const { name, time, addresses, aliases, flow } of responses.sort(byTime)) {
      if (flow.service === "dns") this.#firstAnswers.getOrInsert(flow.client, flow.start);
      for (const address of addresses) {
        const answers = this.#answers.getOrInsert(address, []);
        if (answers.at(-1)?.name !== name) answers.push({ name, time });
        for (const known of [name, ...aliases]) this.#pairs.add(`${known} ${address}`);
      }
    }
  }

  /** Whether an answer gave this address, for that name if one is given. */
  gave(address: string, name?: string): boolean {
    return name ? this.#pairs.has(`${name} ${address}`) : this.#answers.has(address);
  }

  /** The name that a client asked its server for, or else the one that DNS last gave the server. */
  nameOf({ name, server, time }: Flow): string | undefined {
    if (name && name !== server && name !== `[${server}]`) return name;
    const answers = this.#answers.get(server) ?? [];
    let [low, high] = [0, answers.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (answers[middle].time <= time) low = middle;
      else high = middle - 1;
    }
    return answers.at(low)?.name;
  }

  /** For how long the answers to a flow's client had been captured when the flow began. */
  watched({ client, start }: Flow): number | null {
    const first = this.#firstAnswers.get(client);
    return first === undefined ? null : Math.max(0, Math.round(start - first));
  }
}

export function byTime(a: { time: bigint }, b: { time: bigint }): number {
  return Number(a.time - b.time);
}

export function connectionOf(
  source: string,
  flow: Flow,
  resolutions: Resolutions,
): Observed<typeof flowType> {
  return flowType.make("pcap", [{ source, row: flow.frame }], {
    artifact: "pcap",
    time: formatOptionalTime(flow.time),
    protocol: flow.protocol,
    source_address: flow.client,
    source_port: flow.clientPort,
    destination_address: flow.server,
    destination_port: flow.serverPort,
    state: flow.answered ? "answered" : "unanswered",
    domain: resolutions.nameOf(flow),
    bytes_sent: flow.sent,
    bytes_received: flow.received,
    service: flow.service,
    seconds: Math.round((flow.end - flow.start) * 1000) / 1000,
    packets: flow.packets,
    query: flow.query ?? undefined,
  });
}
