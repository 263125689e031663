import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { hex } from "../../src/formats/bytes.ts";
import { sysmon } from "../evtx/events.ts";
import { writeLog } from "../evtx/writer.ts";
import { Random } from "../ntfs/random.ts";
import { Recording, type Socket } from "../pcap/recording.ts";
import type { Scenario, Stage } from "./scenario.ts";

const IMPLANT = "C:\\Users\\Public\\sync.exe";

/** Half an hour of browsing beside what `add` does, with Sysmon's record of the socket it gives. */
function capture(
  { folder, seed }: Stage,
  image: string,
  add: (recording: Recording, random: Random) => Socket,
): void {
  const random = new Random(seed);
  const recording = new Recording(new Date("2024-03-04T09:00:00Z"), "10.0.0.5");
  for (let site = 1; site <= 12; site++) {
    const [at, name, address] = [
      random.next() * 1800,
      `site${site}.example.org`,
      `198.51.100.${site}`,
    ];
    recording.lookup(at, name, [address]);
    recording.tls(at + 0.1, address, name, { received: random.between(2000, 40_000) });
  }
  const { time, client, server } = add(recording, random);
  const held = sysmon(3, time.toISOString(), {
    ProcessId: 4242,
    Image: image,
    Protocol: server.port === 53 ? "udp" : "tcp",
    SourceIp: client.address,
    SourcePort: client.port,
    DestinationIp: server.address,
    DestinationPort: server.port,
  });
  writeFileSync(join(folder, "traffic.pcap"), recording.toPcap());
  writeFileSync(join(folder, "Sysmon.evtx"), writeLog([held]));
}

function everyMinute(name: string): (recording: Recording, random: Random) => Socket {
  return (recording, random) => {
    recording.lookup(0, name, ["203.0.113.9"]);
    let at = 0;
    const call = (): Socket => recording.tls(at += 60 - 9 * random.next(), "203.0.113.9", name);
    return Array.from({ length: 25 }, call)[3];
  };
}

function longNames(domain: string): (recording: Recording, random: Random) => Socket {
  return (recording, random) =>
    Array.from({ length: 40 }, () => {
      const name = `${hex(random.bytes(28))}.${domain}`;
      return recording.lookup(random.next() * 1800, name, [], "TXT");
    })[3];
}

export const scenarios: Scenario[] = [{
  name: "beaconing",
  needs: ["tshark"],
  write(stage) {
    capture(stage, IMPLANT, everyMinute("relay.example.net"));
    return [{
      kind: "beaconing",
      subject: { destination: "relay.example.net" },
      verdict: "provisional",
    }];
  },
  twin: (stage) =>
    capture(
      stage,
      "C:\\Windows\\System32\\svchost.exe",
      everyMinute("v10.events.data.microsoft.com"),
    ),
}, {
  name: "dns-tunnel",
  needs: ["tshark"],
  write(stage) {
    capture(stage, IMPLANT, longNames("t.example.net"));
    return [{ kind: "dns-tunnel", subject: { domain: "example.net" }, verdict: "provisional" }];
  },
  twin: (stage) =>
    capture(stage, "C:\\Program Files\\Sophos\\scanner.exe", longNames("s.sophosxl.net")),
}];
