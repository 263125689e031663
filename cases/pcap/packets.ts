// Ethernet frames with true lengths and checksums, and the messages that they carry.
import { Buffer } from "node:buffer";
import ipaddr from "ipaddr.js";

export interface Endpoint {
  address: string;
  port: number;
}

export const TCP_FLAGS = { fin: 0x01, syn: 0x02, push: 0x08, ack: 0x10 };
export const RECORDS = { A: 1, TXT: 16, AAAA: 28 };

type Part = Uint8Array | number[] | string;

export function udpFrame(from: Endpoint, to: Endpoint, data: Uint8Array): Uint8Array {
  const header = join(u16(from.port), u16(to.port), u16(8 + data.length), u16(0));
  return ipFrame(from, to, 17, join(header, data), 6);
}

export function tcpFrame(
  from: Endpoint,
  to: Endpoint,
  { sequence, acknowledged, flags }: { sequence: number; acknowledged: number; flags: number },
  data: Uint8Array,
): Uint8Array {
  const numbers = join(u16(from.port), u16(to.port), u32(sequence), u32(acknowledged));
  return ipFrame(from, to, 6, join(numbers, [0x50, flags], u16(0xffff), u32(0), data), 16);
}

/** RFC 1035. With `answers` (addresses, or text for TXT) it is a response; with none, NXDOMAIN. */
export function dnsMessage(id: number, name: string, type: number, answers?: string[]): Uint8Array {
  const flags = !answers ? 0x0100 : answers.length > 0 ? 0x8180 : 0x8183;
  const records = (answers ?? []).map((answer) => {
    const data = type === RECORDS.TXT ? sized(1, answer) : ipaddr.parse(answer).toByteArray();
    return join(u16(0xc00c), u16(type), u16(1), u32(300), sized(2, data));
  });
  const question = join(...name.split(".").map((label) => sized(1, label)), [0], u16(type), u16(1));
  return join(u16(id), u16(flags), u16(1), u16(records.length), u32(0), question, ...records);
}

/** RFC 8446, with only the extension that names the server. */
export function tlsHello(name: string): Uint8Array {
  const serverName = join(u16(0), sized(2, sized(2, [0], sized(2, name))));
  const choices = join([0], sized(2, u16(0x1301), u16(0xc02f)), sized(1, [0]));
  const hello = sized(3, u16(0x0303), Buffer.alloc(32, name), choices, sized(2, serverName));
  return join([22], u16(0x0301), sized(2, [1], hello));
}

/** TLS records that hold `size` bytes of filler. */
export function tlsData(size: number): Uint8Array {
  const records = [];
  for (let left = size; left > 0; left -= 16384) {
    records.push(join([23], u16(0x0303), sized(2, Buffer.alloc(Math.min(left, 16384), 0xa7))));
  }
  return Buffer.concat(records);
}

function ipFrame(
  from: Endpoint,
  to: Endpoint,
  protocol: number,
  segment: Buffer,
  checksumAt: number,
): Uint8Array {
  const [source, target] = [from, to].map(({ address }) => ipaddr.parse(address).toByteArray());
  const addresses = join(source, target);
  const pseudoHeader = join(addresses, u16(protocol), u16(segment.length));
  segment.writeUint16BE(checksum(join(pseudoHeader, segment)) || 0xffff, checksumAt);
  const link = join([2, 0], target.slice(-4), [2, 0], source.slice(-4));
  if (source.length === 16) {
    const header = join(u32(0x60000000), u16(segment.length), [protocol, 64], addresses);
    return join(link, u16(0x86dd), header, segment);
  }
  const header = join(
    [0x45, 0],
    u16(20 + segment.length),
    u32(0x4000),
    [64, protocol, 0, 0],
    addresses,
  );
  header.writeUint16BE(checksum(header), 10);
  return join(link, u16(0x0800), header, segment);
}

function checksum(bytes: Uint8Array): number {
  let sum = 0;
  for (let at = 0; at < bytes.length; at += 2) sum += bytes[at] * 256 + (bytes[at + 1] ?? 0);
  return (0xffff - sum % 0xffff) % 0xffff;
}

function join(...parts: Part[]): Buffer {
  return Buffer.concat(parts.map((part) => part instanceof Uint8Array ? part : Buffer.from(part)));
}

/** The parts, after their length in `width` bytes. */
function sized(width: number, ...parts: Part[]): Buffer {
  const body = join(...parts);
  return join(u32(body.length).slice(4 - width), body);
}

function u16(value: number): number[] {
  return [value >>> 8 & 0xff, value & 0xff];
}

function u32(value: number): number[] {
  return [...u16(value >>> 16), ...u16(value)];
}
