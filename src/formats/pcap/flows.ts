import type { Frame, Layers } from "./frame.ts";

const SYN = 0x02;
const ACK = 0x10;
const UDP_HEADER = 8;
/** Datagrams between the same ports after a longer silence start a new flow. */
const IDLE_SECONDS = 60;
/** A jump in sequence numbers up to this is taken for segments that the capture missed. */
const MAX_MISSED = 16 * 1024 * 1024;
const FIRST_EPHEMERAL_PORT = 1024;

/** A TCP connection, or a run of datagrams between two ports. */
export interface Flow {
  frame: number;
  time: bigint;
  start: number;
  end: number;
  protocol: Layers["transport"];
  service: string | null;
  client: string;
  clientPort: number | null;
  server: string;
  serverPort: number | null;
  /** Its SYN or SYN-ACK was captured. Otherwise the ports say which side is the client. */
  opened: boolean;
  /** The server sent data, or accepted the connection. */
  answered: boolean;
  packets: number;
  /** Bytes of payload, with a retransmission counted once. */
  sent: number;
  received: number;
  /** The host that TLS or HTTP asked for. */
  name: string | null;
  /** For DNS, its first question. */
  query: string | null;
}

interface Open {
  flow: Flow;
  /** The client's first sequence number, which tells a repeated SYN from a new connection. */
  first?: number;
  /** The next sequence number from the client, and from the server. */
  next: [number?, number?];
}

/** Sorts frames into flows. tshark's own numbering of streams starts again whenever it is reset. */
export class FlowTable {
  readonly flows: Flow[] = [];
  readonly #open = new Map<string, Open>();

  constructor(private readonly keep: (text: string) => string) {}

  /** Counts a frame, and gives its flow and whether the client sent it. */
  add(frame: Frame, layers: Layers): { flow: Flow; outbound: boolean } {
    const { network, depth, transport } = layers;
    const tcp = transport === "tcp";
    const [source, destination] = (network === "ip" ? IPV4 : IPV6)
      .map((field) => frame.all(field)[depth] ?? "");
    const [from, to] = transport === "icmp"
      ? [null, null]
      : (tcp ? TCP : UDP).map((field) => Number(frame.last(field)));
    const flags = tcp ? Number(frame.last("tcp.flags")) & (SYN | ACK) : 0;
    const sequence = tcp ? Number(frame.last("tcp.seq_raw")) : 0;

    const [here, there] = [`${source} ${from}`, `${destination} ${to}`];
    const key = here < there ? `${transport} ${here} ${there}` : `${transport} ${there} ${here}`;
    let open = this.#open.get(key);
    const over = open &&
      (tcp
        ? flags === SYN && open.first !== sequence
        : frame.seconds - open.flow.end > IDLE_SECONDS);
    if (!open || over) {
      const reply = flags & SYN ? flags !== SYN : looksLikeReply(from ?? 0, to ?? 0, tcp);
      const flow: Flow = {
        frame: frame.number,
        time: frame.time,
        start: frame.seconds,
        end: frame.seconds,
        protocol: transport,
        service: null,
        client: this.keep(reply ? destination : source),
        clientPort: reply ? to : from,
        server: this.keep(reply ? source : destination),
        serverPort: reply ? from : to,
        opened: (flags & SYN) !== 0,
        answered: false,
        packets: 0,
        sent: 0,
        received: 0,
        name: null,
        query: null,
      };
      open = { flow, first: flags === SYN ? sequence : undefined, next: [] };
      this.#open.set(key, open);
      this.flows.push(flow);
    }

    const { flow } = open;
    const outbound = source === flow.client && from === flow.clientPort;
    const bytes = tcp
      ? newBytes(open, outbound ? 0 : 1, sequence + (flags & SYN ? 1 : 0), frame)
      : transport === "udp"
      ? Math.max(0, Number(frame.last("udp.length")) - UDP_HEADER)
      : 0;
    flow[outbound ? "sent" : "received"] += bytes;
    flow.answered ||= !outbound && (!tcp || bytes > 0 || (flags & SYN) !== 0);
    // tshark guesses a protocol from the port, and anything can be sent to port 53.
    if (!frame.text("_ws.malformed")) flow.service ??= layers.service;
    flow.end = Math.max(flow.end, frame.seconds);
    flow.packets++;
    return { flow, outbound };
  }
}

const IPV4 = ["ip.src", "ip.dst"] as const;
const IPV6 = ["ipv6.src", "ipv6.dst"] as const;
const TCP = ["tcp.srcport", "tcp.dstport"] as const;
const UDP = ["udp.srcport", "udp.dstport"] as const;

/** A datagram is likely the first of its flow; a TCP segment that opens nothing is not. */
function looksLikeReply(from: number, to: number, tcp: boolean): boolean {
  return from < to && (tcp || (from < FIRST_EPHEMERAL_PORT && to >= FIRST_EPHEMERAL_PORT));
}

function newBytes({ next }: Open, side: 0 | 1, sequence: number, frame: Frame): number {
  const length = Number(frame.last("tcp.len"));
  const expected = next[side] ??= sequence;
  if (length === 0) return 0;
  // Sequence numbers wrap, so they are compared in 32 bits.
  const advance = (sequence + length - expected) | 0;
  const near = Math.abs(advance) <= MAX_MISSED;
  if (near && advance <= 0) return 0;
  next[side] = sequence + length;
  return near ? advance : length;
}
