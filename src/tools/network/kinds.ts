import type { Capture } from "../../formats/pcap/capture.ts";
import { isCapture } from "../../formats/pcap/magic.ts";
import { connection } from "../host_observations.ts";
import type { Observation } from "../observation.ts";
import type { SourceKind } from "../source.ts";

export const pcap: SourceKind<Capture> = {
  kind: "pcap",
  class: "pcap",
  names: [".pcap", ".pcapng"],
  binaries: ["tshark", "kill"],
  recognise: (file, head) => isCapture(head) || /\.pcap(ng)?$/i.test(file.name),
  read: async (source, context) => (await import("./tshark.ts")).readCapture(source, context),
  provides: [connection],
  async observe(capture, source): Promise<Iterable<Observation>> {
    const { connectionOf, Resolutions } = await import("./connections.ts");
    const resolutions = new Resolutions([capture]);
    return capture.flows.values().map((flow) => connectionOf(source.id, flow, resolutions));
  },
};

export const kinds: SourceKind[] = [pcap];
