import { Buffer } from "node:buffer";
import {
  dnsMessage,
  type Endpoint,
  RECORDS,
  TCP_FLAGS,
  tcpFrame,
  tlsData,
  tlsHello,
  udpFrame,
} from "./packets.ts";

const SEGMENT = 1400;
/** Seconds from one packet of an exchange to the next. */
const STEP = 0.0005;
const FIRST_PORT = 49152;
const ETHERNET = 1;

/** What memory or Sysmon would record of a connection, for a scenario to write there too. */
export interface Socket {
  time: Date;
  client: Endpoint;
  server: Endpoint;
}

/**
 * The traffic of one client, written as a real pcap. Each `at` is in seconds from `start`.
 *
 * ```ts
 * const recording = new Recording(new Date("2024-03-04T09:00:00Z"), "10.0.0.5");
 * recording.lookup(0, "example.org", ["203.0.113.7"]);
 * recording.tls(1, "203.0.113.7", "example.org", { sent: 300, received: 9000 });
 * const bytes = recording.toPcap();
 * ```
 */
export class Recording {
  readonly #frames: { at: number; bytes: Uint8Array }[] = [];
  #sockets = 0;

  constructor(readonly start: Date, readonly client: string, readonly resolver = "10.0.0.1") {}

  /** A question and its answer. No `answers` is NXDOMAIN. */
  lookup(at: number, name: string, answers: string[], record?: keyof typeof RECORDS): Socket {
    const type = RECORDS[record ?? (answers[0]?.includes(":") ? "AAAA" : "A")];
    const id = this.#sockets;
    const turns = [dnsMessage(id, name, type), dnsMessage(id, name, type, answers)];
    return this.udp(at, { address: this.resolver, port: 53 }, turns);
  }

  /** Datagrams in turn, the client's first. */
  udp(at: number, server: Endpoint, turns: Uint8Array[]): Socket {
    const socket = this.#open(at, server);
    for (const [turn, data] of turns.entries()) {
      const [from, to] = turn % 2 ? [server, socket.client] : [socket.client, server];
      this.#frames.push({ at: at + turn * STEP, bytes: udpFrame(from, to, data) });
    }
    return socket;
  }

  /** A whole connection: the handshake, what each side says in turn (the client first), the close. */
  tcp(at: number, server: Endpoint, turns: (Uint8Array | string)[]): Socket {
    const socket = this.#open(at, server);
    const { syn, ack, push, fin } = TCP_FLAGS;
    const ends = [socket.client, server];
    const next = [Math.imul(this.#sockets, 0x9e3779b1) >>> 0, 0x1000];
    const send = (side: number, flags: number, data: Uint8Array = new Uint8Array()): void => {
      const header = {
        sequence: next[side],
        acknowledged: flags & ack ? next[1 - side] : 0,
        flags,
      };
      this.#frames.push({ at, bytes: tcpFrame(ends[side], ends[1 - side], header, data) });
      next[side] += data.length + (flags & (syn | fin) ? 1 : 0);
      at += STEP;
    };
    send(0, syn);
    send(1, syn | ack);
    send(0, ack);
    for (const [turn, said] of turns.entries()) {
      const data = Buffer.from(said);
      for (let sent = 0; sent < data.length; sent += SEGMENT) {
        send(turn % 2, push | ack, data.subarray(sent, sent + SEGMENT));
        if (sent / SEGMENT % 8 === 7) send(1 - turn % 2, ack);
      }
    }
    send(0, fin | ack);
    send(1, fin | ack);
    send(0, ack);
    return socket;
  }

  /** A hello that names the server, then so many encrypted bytes each way. */
  tls(at: number, address: string, name: string, { sent = 200, received = 200 } = {}): Socket {
    const turns = [tlsHello(name), tlsData(64), tlsData(sent), tlsData(received)];
    return this.tcp(at, { address, port: 443 }, turns);
  }

  /** A GET or, with a `body`, a POST. */
  http(at: number, address: string, url: string, { body = "", reply = "ok" } = {}): Socket {
    const { host, port, pathname, search } = new URL(url);
    const message = (head: string, content: string): string =>
      `${head}\r\nContent-Length: ${Buffer.byteLength(content)}\r\n\r\n${content}`;
    const request = `${body ? "POST" : "GET"} ${pathname}${search} HTTP/1.1\r\nHost: ${host}`;
    return this.tcp(at, { address, port: Number(port || 80) }, [
      message(`${request}\r\nUser-Agent: Mozilla/5.0`, body),
      message("HTTP/1.1 200 OK", reply),
    ]);
  }

  toPcap(): Uint8Array {
    const words = (...values: number[]): Uint8Array =>
      new Uint8Array(Uint32Array.from(values).buffer);
    const records = this.#frames.toSorted((a, b) => a.at - b.at).flatMap(({ at, bytes }) => {
      const micros = this.start.getTime() * 1000 + Math.round(at * 1e6);
      return [words(Math.floor(micros / 1e6), micros % 1e6, bytes.length, bytes.length), bytes];
    });
    return Buffer.concat([words(0xa1b2c3d4, 0x00040002, 0, 0, 0xffff, ETHERNET), ...records]);
  }

  #open(at: number, server: Endpoint): Socket {
    const port = FIRST_PORT + this.#sockets++ % (0x10000 - FIRST_PORT);
    const time = new Date(this.start.getTime() + at * 1000);
    return { time, client: { address: this.client, port }, server };
  }
}
