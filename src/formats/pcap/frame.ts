// One line of `tshark -T fields`. The fields: https://www.wireshark.org/docs/dfref/
import { fromUnixMilliseconds } from "../time.ts";

/** Parts the values of a field that a frame holds more than once. */
export const AGGREGATOR = "\x1f";

export const FIELDS = [
  "frame.protocols",
  "frame.time_epoch",
  "frame.len",
  "frame.cap_len",
  "_ws.malformed",
  "ip.src",
  "ip.dst",
  "ipv6.src",
  "ipv6.dst",
  "tcp.srcport",
  "tcp.dstport",
  "tcp.flags",
  "tcp.seq_raw",
  "tcp.len",
  "udp.srcport",
  "udp.dstport",
  "udp.length",
  "dns.flags",
  "dns.qry.name",
  "dns.qry.type",
  "dns.resp.name",
  "dns.a",
  "dns.aaaa",
  "dns.cname",
  "http.request.method",
  "http.host",
  "http.request.uri",
  "http.user_agent",
  "http.response.code",
  "tls.handshake.extensions_server_name",
  "smtp.command_line",
  "imf.subject",
] as const;
export type Field = typeof FIELDS[number];

const COLUMN = Object.fromEntries(FIELDS.map((field, index) => [field, index]));

const ESCAPED: Record<string, string> = { "\\": "\\", a: "\x07", v: "\v" };

/** Gives lines as tshark 4.0 spells them. From 4.2 on, it also escapes `\` and two controls. */
export function respelling(version = "unknown"): (line: string) => string {
  const [major, minor] = version.split(".").map(Number);
  if (major < 4 || (major === 4 && minor < 2)) return (line) => line;
  return (line) => line.replace(/\\([\\av])/g, (_, letter: string) => ESCAPED[letter]);
}

export class Frame {
  readonly #columns: string[];
  /** Since 1970, to a fraction of a microsecond; 0 where the capture gives no time. */
  readonly seconds: number;

  /** `number` counts from 1, as Wireshark does. */
  constructor(readonly number: number, line: string) {
    this.#columns = line.split("\t");
    this.seconds = Number(this.text("frame.time_epoch"));
  }

  get whole(): boolean {
    return this.#columns.length === FIELDS.length && !Number.isNaN(this.seconds);
  }

  /** A FILETIME; 0 where the capture gives none that a date can hold. */
  get time(): bigint {
    if (!(this.seconds > 0 && this.seconds < 1e11)) return 0n;
    const [whole, fraction = ""] = this.text("frame.time_epoch").split(".");
    return fromUnixMilliseconds(Number(whole) * 1000) + BigInt(fraction.padEnd(7, "0").slice(0, 7));
  }

  text(field: Field): string {
    return this.#columns[COLUMN[field]];
  }

  all(field: Field): string[] {
    const text = this.text(field);
    return text ? text.split(AGGREGATOR) : [];
  }

  /** The innermost value, where a tunnel repeats a header. */
  last(field: Field): string {
    const text = this.text(field);
    return text.slice(text.lastIndexOf(AGGREGATOR) + 1);
  }
}

/** What a frame's list of protocols says of the packet that it carries. */
export interface Layers {
  network: "ip" | "ipv6";
  /** Which of the frame's headers of that version is the packet's own. */
  depth: number;
  transport: "tcp" | "udp" | "icmp";
  /** What tshark recognised above the transport: `dns`, `tls`, `ntp`… */
  service: string | null;
}

/** Looks through tunnels, but not into the packet that an ICMP error quotes. */
export function layersOf(protocols: string): Layers | null {
  const all = protocols.split(":").map((name) => name === "icmpv6" ? "icmp" : name);
  const own = all.includes("icmp") ? all.slice(0, all.indexOf("icmp") + 1) : all;
  const at = own.findLastIndex((name) => ["tcp", "udp", "icmp"].includes(name));
  const headers = own.slice(0, Math.max(at, 0)).filter((name) => name === "ip" || name === "ipv6");
  const network = headers.at(-1);
  if (!network) return null;
  const service = own.at(at + 1) ?? "data";
  return {
    network,
    depth: headers.filter((name) => name === network).length - 1,
    transport: own[at] as Layers["transport"],
    service: service === "data" ? null : service,
  };
}
