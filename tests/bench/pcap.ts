// A capture of ordinary browsing, against the one pass of tshark that reading it needs.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { Recording } from "../../cases/pcap/recording.ts";
import { PASS } from "../../src/tools/network/tshark.ts";
import { cached, investigation, type Measure, peer, ratio, type Row } from "./measure.ts";

const PCAP_HEADER = 24;
const VISITS_A_MINUTE = 200;

export async function benchmark(measure: Measure, megabytes = 1000): Promise<Row[]> {
  const folder = await cached(
    `pcap-${megabytes}-1`,
    (folder) => writeBrowsing(join(folder, "office.pcap"), megabytes * 1e6),
  );
  const capture = join(folder, "office.pcap");
  const pass = ["-r", capture, ...PASS.words.map(String)];
  const ours = await measure(investigation(capture));
  const tshark = await measure(peer("its tshark pass", "tshark", ...pass));
  return [ratio(`time, on ${megabytes} MB`, ours, tshark, 1.3)];
}

/** Each minute, one of fifty clients visits sites by TLS and HTTP: about 30 kB and 35 frames each. */
function writeBrowsing(path: string, size: number): void {
  for (let minute = 0, written = 0; written < size; minute++) {
    const start = new Date(Date.UTC(2024, 2, 4, 9, minute));
    const recording = new Recording(start, `10.0.${minute % 50}.5`);
    for (let visit = 0; visit < VISITS_A_MINUTE; visit++) {
      const site = (minute * 7919 + visit * visit) % 5000;
      const [name, address] = [`www.site${site}.example`, `198.18.${site >> 8}.${site & 0xff}`];
      const at = visit * 60 / VISITS_A_MINUTE;
      const received = 500 + (site * 37) % 54_000;
      recording.lookup(at, name, [address]);
      if (visit % 5) recording.tls(at + 0.01, address, name, { sent: 700, received });
      else {recording.http(at + 0.01, address, `http://${name}/${visit}`, {
          reply: "x".repeat(received),
        });}
    }
    const bytes = recording.toPcap().subarray(minute === 0 ? 0 : PCAP_HEADER);
    appendFileSync(path, bytes);
    written += bytes.length;
  }
}
