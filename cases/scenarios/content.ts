import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startDigest } from "../../src/crypto/digest.ts";
import { processCreated, sysmon, sysmonConnection } from "../evtx/events.ts";
import { writeLog } from "../evtx/writer.ts";
import { work } from "../ntfs/everyday.ts";
import { Machine } from "../ntfs/machine.ts";
import { FIRST_SECTOR, writeImage } from "../ntfs/write.ts";
import { writePrefetch } from "../windows/prefetch.ts";
import { writeProgram } from "../windows/program.ts";
import type { Label, Scenario, Stage } from "./scenario.ts";

const MARKER = "HARMLESS-EXERCISE-MARKER-7731";
const RULE =
  `rule exercise_marker { strings: $m = "${MARKER}" condition: uint16(0) == 0x5a4d and $m }`;
const TOOL = "\\Users\\ana\\Downloads\\viewer.exe";
const LOGS = "Windows/System32/winevt/Logs";
const TIME = "2024-03-12T09:30:07.4183266Z";
const START = FIRST_SECTOR * 512;

function morning(seed: number): Machine {
  const pc = new Machine({ seed, start: "2024-03-12T08:00:00Z" });
  work(pc, "Users/ana/Documents", 10);
  return pc;
}

function hashOf(bytes: Uint8Array, algorithm: "sha1" | "sha256"): string {
  return startDigest(algorithm).update(bytes).digest("hex");
}

/** A program with the marker is run. Beside it lie notes that only quote the marker. */
function markedProgram({ folder, seed, input }: Stage): Uint8Array {
  const pc = morning(seed);
  const program = writeProgram(MARKER);
  const { name, bytes } = writePrefetch({ path: `C:${TOOL}`, runs: [TIME] });
  pc.create(TOOL, program);
  pc.create("Users/ana/Documents/exercise.txt", `Look for ${MARKER}.`);
  pc.at(TIME).create(`Windows/Prefetch/${name}`, bytes);
  writeImage(pc, join(folder, "pc.raw"), "gpt");
  input("yara", "exercise.yar", RULE);
  return program;
}

/** A disk with a program and a log on it, which `change` then works on. */
function diskWith(
  { folder, seed }: Stage,
  change: (volume: Uint8Array, pc: Machine) => void,
): void {
  const pc = morning(seed);
  const image = "C:\\Windows\\System32\\vssadmin.exe";
  const commandLine = "vssadmin.exe delete shadows /all /quiet";
  pc.create(TOOL, writeProgram("viewer"));
  pc.at(TIME).create(
    `${LOGS}/Security.evtx`,
    writeLog([processCreated({ time: TIME, image, commandLine })]),
  );
  const path = join(folder, "pc.raw");
  writeImage(pc, path, "gpt");
  const bytes = readFileSync(path);
  change(bytes.subarray(START, -START), pc);
  writeFileSync(path, bytes);
}

/** A machine that uses these values, swept for a list from an earlier case. */
function swept(
  { folder, seed, input }: Stage,
  domain: string,
  address: string,
  text: string,
): void {
  const pc = morning(seed);
  const image = `C:${TOOL}`;
  pc.create(TOOL, writeProgram(text));
  pc.at(TIME).create(
    `${LOGS}/Microsoft-Windows-Sysmon%4Operational.evtx`,
    writeLog([
      sysmon(22, TIME, { Image: image, QueryName: domain }),
      sysmonConnection({ time: TIME, image, address, port: 443 }),
    ]),
  );
  writeImage(pc, join(folder, "pc.raw"), "mbr");
  const list = ["# From the March case", "relay.example[.]net", "203.0.113[.]9:443", LISTED_HASH];
  input("iocs", "march.txt", list.join("\r\n"));
}

const LISTED_HASH = hashOf(writeProgram(MARKER), "sha256");

export const scenarios: Scenario[] = [{
  name: "yara-marker",
  write(stage) {
    markedProgram(stage);
    return [{ kind: "yara", subject: { path: TOOL }, verdict: "provisional" }];
  },
  // The same program, where it is part of a published product.
  twin(stage) {
    const row = `"${hashOf(markedProgram(stage), "sha1").toUpperCase()}","viewer.exe",""`;
    stage.input("nsrl", "NSRLFile.txt", `"SHA-1","FileName","SpecialCode"\r\n${row}\r\n`);
  },
}, {
  name: "wiped-disk",
  write(stage): Label[] {
    diskWith(
      stage,
      (volume) => [volume.subarray(0, 512), volume.subarray(-4096)].forEach((end) => end.fill(0)),
    );
    return [
      { kind: "volume-wipe", subject: { source: "pc.raw/p1" }, verdict: "anomaly" },
      { kind: "shadow-copy-deletion", subject: { path: /vssadmin/ }, verdict: "provisional" },
    ];
  },
  // An encrypted container has no file system to see either.
  twin: (stage) => diskWith(stage, (volume, pc) => volume.set(pc.random.bytes(volume.length))),
}, {
  name: "indicator-sweep",
  write(stage): Label[] {
    swept(stage, "cdn.relay.example.net", "203.0.113.9", MARKER);
    return Object.entries({
      domain: "relay.example.net",
      address: "203.0.113.9",
      sha256: LISTED_HASH,
    })
      .map(([type, value]) => ({
        kind: "indicator",
        subject: { [type]: value },
        verdict: "provisional",
      }));
  },
  twin: (stage) => swept(stage, "mailrelay.example.net", "203.0.113.90", "viewer"),
}];
