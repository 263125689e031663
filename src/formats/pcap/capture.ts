import { Damage } from "../damage.ts";
import { detached } from "../detached.ts";
import { type Flow, FlowTable } from "./flows.ts";
import { type Field, Frame, type Layers, layersOf } from "./frame.ts";

/** The most flows and messages that are kept of one capture, which bounds memory near 1.5 GB. */
const MAX_RECORDS = 3_000_000;
const DNS_RESPONSE = 0x8000;
const DNS_CODE = 0x000f;

/** Something that one frame said, within its flow. */
export interface Message {
  frame: number;
  time: bigint;
  flow: Flow;
}

interface DnsMessage extends Message {
  /** In lower case. An announcement has no question, and takes the name of its first answer. */
  name: string;
  /** The question's record type, by number. */
  type: number | null;
  /** A response's code; null for a query. */
  code: number | null;
  addresses: string[];
  aliases: string[];
}

interface HttpRequest extends Message {
  seconds: number;
  method: string;
  host: string | null;
  uri: string;
  userAgent: string | null;
  status: number | null;
}

interface TlsHello extends Message {
  name: string;
}

interface Mail extends Message {
  helo: string | null;
  sender: string;
  recipients: string[];
  subject: string | null;
}

/** What a capture holds, gathered from tshark's lines in one pass. */
export class Capture {
  readonly dns: DnsMessage[] = [];
  readonly http: HttpRequest[] = [];
  readonly tls: TlsHello[] = [];
  readonly mail: Mail[] = [];
  readonly damage: Damage = new Damage();
  frames = 0;
  earliest?: Frame;
  latest?: Frame;

  readonly #texts = new Map<string, string>();
  readonly #layers = new Map<string, Layers | null>();
  readonly #table = new FlowTable((text) => this.#keep(text));
  readonly #unanswered = new Map<Flow, HttpRequest[]>();
  readonly #sessions = new Map<Flow, { helo: string | null; mail?: Mail }>();

  get flows(): Flow[] {
    return this.#table.flows;
  }

  /** Takes the next frame's line. */
  add(line: string): void {
    const frame = new Frame(++this.frames, line);
    if (!frame.whole) return this.#pass("tshark's line for a frame is not understood", frame);
    if (frame.seconds > 0) {
      if (frame.seconds < (this.earliest?.seconds ?? Infinity)) this.earliest = frame;
      if (frame.seconds >= (this.latest?.seconds ?? 0)) this.latest = frame;
    }
    if (Number(frame.text("frame.cap_len")) < Number(frame.text("frame.len"))) {
      this.#pass("only the start of a frame was captured", frame);
    }
    const layers = this.#layers.getOrInsertComputed(frame.text("frame.protocols"), layersOf);
    if (!layers) return;
    const lists = [this.flows, this.dns, this.http, this.tls, this.mail];
    if (lists.reduce((sum, list) => sum + list.length, 0) >= MAX_RECORDS) {
      const cause = `frames after ${MAX_RECORDS} records are not examined: split it with editcap`;
      return this.#pass(cause, frame);
    }

    const { flow, outbound } = this.#table.add(frame, layers);
    if (layers.transport === "icmp") return;
    if (frame.text("dns.flags")) this.#addDns(frame, flow);
    if (frame.text("tls.handshake.extensions_server_name")) this.#addHello(frame, flow);
    // SSDP borrows HTTP's words, and its fields, over UDP.
    if (layers.transport !== "tcp") return;
    if (frame.text("http.request.method")) this.#addRequests(frame, flow, outbound);
    if (frame.text("http.response.code")) this.#addResponses(frame, flow);
    if (frame.text("smtp.command_line") || frame.text("imf.subject")) this.#addMail(frame, flow);
  }

  #addDns(frame: Frame, flow: Flow): void {
    const flags = Number(frame.last("dns.flags"));
    const questions = frame.all("dns.qry.name");
    const types = frame.all("dns.qry.type").map(Number);
    const addresses = [...frame.all("dns.a"), ...frame.all("dns.aaaa")].map((a) => this.#keep(a));
    const aliases = frame.all("dns.cname").map((alias) => this.#name(alias));
    const names = questions.length > 0 ? questions : frame.all("dns.resp.name").slice(0, 1);
    for (const [index, asked] of names.entries()) {
      const name = this.#name(asked);
      const code = flags & DNS_RESPONSE ? flags & DNS_CODE : null;
      const type = types[index] ?? null;
      this.dns.push({ ...at(frame, flow), name, type, code, addresses, aliases });
      flow.query ??= name;
    }
  }

  #addHello(frame: Frame, flow: Flow): void {
    const name = this.#name(frame.last("tls.handshake.extensions_server_name"));
    this.tls.push({ ...at(frame, flow), name });
    flow.name ??= name;
  }

  #addRequests(frame: Frame, flow: Flow, outbound: boolean): void {
    const methods = frame.all("http.request.method");
    // A client can put tshark's separator in its own text.
    const valuesOf = (field: Field): string[] =>
      methods.length === 1 && frame.text(field) ? [frame.text(field)] : frame.all(field);
    const [hosts, uris, agents] = (["http.host", "http.request.uri", "http.user_agent"] as const)
      .map((field) => valuesOf(field).map((text) => this.#keep(text)));
    for (const [index, method] of methods.entries()) {
      const request: HttpRequest = {
        ...at(frame, flow),
        seconds: frame.seconds,
        method: this.#keep(method),
        host: hosts[index] ?? null,
        uri: uris[index] ?? "",
        userAgent: agents[index] ?? null,
        status: null,
      };
      this.http.push(request);
      this.#unanswered.getOrInsert(flow, []).push(request);
      if (outbound && request.host) flow.name ??= this.#name(request.host.replace(/:\d+$/, ""));
    }
  }

  #addResponses(frame: Frame, flow: Flow): void {
    const waiting = this.#unanswered.get(flow) ?? [];
    for (const status of frame.all("http.response.code").map(Number)) {
      // `100 Continue` and its like come before the answer; `101` switches protocol, and is one.
      const request = status >= 200 || status === 101 ? waiting.shift() : undefined;
      if (request) request.status = status;
    }
    if (waiting.length === 0) this.#unanswered.delete(flow);
  }

  #addMail(frame: Frame, flow: Flow): void {
    const session = this.#sessions.getOrInsert(flow, { helo: null });
    for (const line of frame.all("smtp.command_line")) {
      const [, verb = "", value = ""] = SMTP_COMMAND.exec(line.replace(/(\\[rn])+$/, "")) ?? [];
      if (/^(EH|HE)LO/i.test(verb)) session.helo = this.#keep(value);
      if (/^RCPT/i.test(verb)) session.mail?.recipients.push(this.#keep(value));
      if (/^MAIL/i.test(verb)) {
        const envelope = { helo: session.helo, sender: this.#keep(value), recipients: [] };
        this.mail.push(session.mail = { ...at(frame, flow), ...envelope, subject: null });
      }
    }
    const [subject] = frame.all("imf.subject");
    if (session.mail && subject) session.mail.subject ??= this.#keep(subject);
  }

  #pass(cause: string, frame: Frame): void {
    this.damage.add(cause, `frame ${frame.number}`);
  }

  #name(text: string): string {
    return this.#keep(text.toLowerCase());
  }

  /** One copy of each text, however many frames hold it. */
  #keep(text: string): string {
    let copy = this.#texts.get(text);
    if (copy === undefined) this.#texts.set(copy = detached(text), copy);
    return copy;
  }
}

const SMTP_COMMAND = /^(EHLO |HELO |MAIL FROM:|RCPT TO:) *<?([^>\s]*)/i;

function at(frame: Frame, flow: Flow): Message {
  return { frame: frame.number, time: frame.time, flow };
}
