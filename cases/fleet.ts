// A small office: workstations that are alike but for what happened on a few of them.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loggedOn, type Logon } from "./evtx/events.ts";
import { writeLog } from "./evtx/writer.ts";
import { Machine } from "./ntfs/machine.ts";
import { writeImage, writeStreams } from "./ntfs/write.ts";
import { HOME, SYSTEM32, Workstation } from "./scenarios/workstation.ts";
import { amcacheFile, runKey, service, systemHive } from "./windows/registry.ts";

export const STOMPED = "ws07";
export const CORRUPT = "ws03";
/** It is reached from the stomped host, and has that host's tool too. */
export const SECOND = "ws04";
/** It is reached from the second. */
export const THIRD = "ws01";
export const SPLIT = "ws05.001";
export const TOOL = `${HOME}\\Documents\\Tools\\sync.exe`;
export const TOOL_SHA1 = "5e".repeat(20);

const AGENT = "C:\\Program Files\\Contoso\\agent.exe";

/** Writes at least seven hosts: collections, bare journals, event logs and a split image. */
export function writeFleet(folder: string, hosts: number): void {
  mkdirSync(folder, { recursive: true });
  for (let seed = 1; seed <= hosts; seed++) {
    const name = `ws${String(seed).padStart(2, "0")}`;
    const path = join(folder, name);
    if (name === CORRUPT) writeCorrupt(path, seed);
    else if (SPLIT.startsWith(name)) writeSplit(path, seed);
    else if (seed % 3 === 1) writeCollection(path, name, seed);
    else if (seed % 3 === 2) writeStreams(everydayDisk(seed), path);
    else {writeFileSync(
        `${path}.evtx`,
        writeLog([logonAt(name, { time: "2024-03-12T08:00:00Z", type: 2 })]),
      );}
  }
}

function writeCollection(path: string, name: string, seed: number): void {
  const pc = new Workstation(seed);
  const arrive = (logon: Logon) => pc.events.push(logonAt(name, logon));
  const program = (path: string, sha1: string) =>
    pc.amcache.push(amcacheFile({ path, time: pc.now, sha1 }));
  program(AGENT, "a9".repeat(20));
  pc.user.push(runKey({ Contoso: `"${AGENT}" /tray` }, pc.now));
  const services = [service("Contoso", `"${AGENT}"`, pc.now)];
  if (name === STOMPED) {
    const long = "2019-12-07T09:14:00Z";
    pc.drop(TOOL).run(TOOL).wait(120).disk.setTimes(TOOL, { created: long, modified: long });
    program(`C:${TOOL}`, TOOL_SHA1);
  }
  if (name === SECOND) {
    program(`C:${TOOL}`, TOOL_SHA1);
    services.push(service("Fabrikam", '"C:\\Program Files\\Fabrikam\\host.exe"', pc.now));
    arrive({ time: "2024-03-12T08:20:00Z", workstation: STOMPED, address: "10.0.0.7" });
  }
  if (name === THIRD) arrive({ time: "2024-03-12T08:30:00Z", workstation: SECOND });
  pc.collect(path);
  const hive = join(path, "C", ...SYSTEM32.split("\\"), "config", "SYSTEM");
  writeFileSync(hive, systemHive([...pc.system, ...services], { name }));
}

function logonAt(name: string, logon: Logon): ReturnType<typeof loggedOn> {
  return { ...loggedOn(logon), computer: `${name}.corp.example` };
}

function everydayDisk(seed: number): Machine {
  const disk = new Machine({ seed, start: "2024-03-12T08:00:00Z", logSize: 2 ** 19 });
  disk.create(`${HOME}\\notes.txt`, 100 + seed);
  return disk;
}

function writeSplit(path: string, seed: number): void {
  writeImage(everydayDisk(seed), `${path}.001`);
  const image = readFileSync(`${path}.001`);
  const half = 512 * Math.ceil(image.length / 1024);
  writeFileSync(`${path}.001`, image.subarray(0, half));
  writeFileSync(`${path}.002`, image.subarray(half));
}

function writeCorrupt(path: string, seed: number): void {
  writeStreams(everydayDisk(seed), path);
  const mft = join(path, "$MFT");
  writeFileSync(mft, readFileSync(mft).fill(0xa5, 700));
}
