import type { Capture } from "../../formats/pcap/capture.ts";
import type { Flow } from "../../formats/pcap/flows.ts";
import type { Context } from "../context.ts";
import { remembered } from "../external/cache.ts";
import type { Source } from "../source.ts";
import { ArgumentError } from "../tool.ts";
import { byTime, Resolutions } from "./connections.ts";
import { pcap } from "./kinds.ts";

/** Several captures as one, since a long recording is usually split into many files. */
export interface Traffic {
  /** Names the captures. */
  key: string;
  captures: Capture[];
  /** Oldest first. One that two captures both hold is here once. */
  flows: Flow[];
  /** The capture that each of those flows is cited from. */
  sources: Map<Flow, string>;
  resolutions: Resolutions;
}

/** The traffic in one capture or, without `source`, in all of a host's. */
export async function trafficOf(
  context: Context,
  { host, source }: { host?: string; source?: string },
): Promise<Traffic> {
  const chosen = source ? [captureCalled(context, source)] : context.inventory.host(host).of(pcap);
  if (chosen.length === 0) throw new ArgumentError("The evidence has no capture for this host.");
  const loaded = new Map<string, Capture>();
  for (const each of chosen) {
    const capture = await context.load(each);
    if (capture) loaded.set(each.id, capture);
  }
  const key = JSON.stringify([...loaded.keys()]);
  return remembered(context, `traffic ${key}`, () => Promise.resolve(merge(key, loaded)));
}

function captureCalled({ inventory }: Context, id: string): Source<Capture> {
  const source = inventory.sources.get(inventory.file(id).id);
  if (source?.kind !== pcap) throw new ArgumentError(`"${id}" is not a pcap or pcapng file.`);
  return source as Source<Capture>;
}

function merge(key: string, loaded: Map<string, Capture>): Traffic {
  const sources = new Map<Flow, string>();
  const fullest = new Map<unknown, Flow>();
  for (const [id, { flows }] of loaded) {
    for (const flow of flows) {
      const { time, protocol, client, clientPort, server, serverPort } = flow;
      const same = loaded.size > 1
        ? [time, protocol, client, clientPort, server, serverPort]
        : null;
      const identity = same?.join() ?? flow;
      const twin = fullest.get(identity);
      if (twin && twin.packets >= flow.packets) continue;
      if (twin) sources.delete(twin);
      fullest.set(identity, flow);
      sources.set(flow, id);
    }
  }
  const captures = [...loaded.values()];
  const flows = [...sources.keys()].sort(byTime);
  return { key, captures, flows, sources, resolutions: new Resolutions(captures) };
}
