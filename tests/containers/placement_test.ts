import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { fromBytes } from "../../src/evidence/byte_source.ts";
import { parseTime } from "../../src/formats/time.ts";
import { place } from "../../src/tools/placement.ts";
import type { Source } from "../../src/tools/source.ts";

const KINDS = Object.entries({
  zip: /\.zip$/,
  e01: /\.E01$/,
  partitions: /(\/disk|\.dd)$/,
  ntfs: /\/p\d$/,
  mft: /mft[^/]*$/i,
  logfile: /logfile[^/]*$/i,
  usn: /(\$J|usn)[^/]*$/i,
  evtx: /\.evtx$/,
  prefetch: /\.pf$/,
  registry: /(SYSTEM|\.DAT)$/,
  memory: /\.(raw|vmem)$/,
  pcap: /\.pcap$/,
});

/** Places files by their ids. `#2019` after an $MFT or its export is the year that it was made in. */
function placed(ids: string[]): Source[] {
  const sources = new Map<string, Source>();
  for (const [whole, year] of ids.map((id) => id.split("#"))) {
    let parent: Source | undefined;
    for (const { index } of whole.matchAll(/\/|$/g)) {
      const id = whole.slice(0, index);
      const kind = KINDS.find(([, pattern]) => pattern.test(id))?.[0] ?? "";
      if (id !== whole && !["zip", "e01", "partitions", "ntfs"].includes(kind)) continue;
      const born = `${year}-01-01T00:00:00.1234567Z`;
      const record = Buffer.from(`FILE${"\0".repeat(16)}\x38${"\0".repeat(99)}`);
      if (year) record.fill(0x10, 56, 57).fill(24, 76, 77).writeBigUInt64LE(parseTime(born), 80);
      const bytes = fromBytes(/\.(csv|json)$/.test(id) ? Buffer.from(`0,$MFT,${born}`) : record);
      const source = { id, kind: { kind, image: kind === "memory" }, file: { parent }, bytes };
      parent = sources.getOrInsert(id, source as Source);
    }
  }
  place([...sources.values()]);
  return [...sources.values()];
}

/** Asserts that these files, given together, fall into exactly these groups. */
function assertGroups(key: "host" | "volume", ...groups: string[]): void {
  const wanted = groups.map((group) => group.split(" "));
  const ids = wanted.flat().map((id) => id.split("#")[0]);
  const sources = placed(wanted.flat()).filter(({ id }) => ids.includes(id));
  const found = [...Map.groupBy(sources, (source) => source[key]).values()];
  assert.deepEqual(
    found.map((group) => group.map(({ id }) => id).join(" ")),
    groups.map((group) => group.replace(/#\d+/g, "")),
  );
}

Deno.test("one machine's collection is one host, however it is sorted", () => {
  for (
    const collection of [
      "C/$MFT C/$Extend/$J C/Users/ann/NTUSER.DAT C/Users/bob/NTUSER.DAT C/Temp/a.pf D/$MFT",
      "Targets/C/$MFT Targets/vss1/$MFT Modules/FileSystem/2020_MFTECmd_$MFT_Output.csv",
      "k.zip/uploads/ntfs/\\\\.\\C:/$MFT k.zip/uploads/auto/C:/Windows/Prefetch/A.pf",
      "01_ntfs/$MFT 02_event-logs/Security.evtx prefetch/A.pf registry/SYSTEM registry/RegBack/SYSTEM",
      "$MFT $Extend/$J Windows/Prefetch/A.pf inetpub/B.pf Tools/C.pf",
      "laptop.E01/disk/p1/$MFT laptop.E01/disk/p2/$MFT snapshot3.vmem firewall/day1.pcap",
      "WS01.E01/disk/p1/$MFT snapshot3.vmem WS01-Security.evtx mft_win7.csv",
      "k.dd/p1/C/$MFT k.dd/p1/C/Windows/Prefetch/A.pf k.dd/p1/D/$MFT",
      "pc.dd/p1/$MFT pc.dd/p1/Windows/Prefetch/A.pf pc.dd/p1/Windows.old/Windows/Prefetch/A.pf",
      "WS01/C/$MFT memory/a.raw Security.evtx",
    ]
  ) assertGroups("host", collection);
  assert.equal(placed(["WS01.zip/C/$MFT"])[0].host, ".");
});

Deno.test("two machines are never one host", () => {
  for (
    const hosts of [
      ["a/D/$MFT a/evtx/x.evtx", "b/D/$MFT b/evtx/x.evtx"],
      ["pcA/$MFT", "pcB/Prefetch/A.pf"],
      ["case/WS01.zip/C/$MFT case/WS01.raw", "case/WS02.E01/disk/p1/$MFT case/WS02-memory.raw"],
      ["mft/WS01/$MFT evtx/WS01/Security.evtx", "mft/DC/$MFT evtx/DC/Security.evtx"],
      ["disk.dd/p1/$MFT", "image.dd/p1/$MFT"],
      ["C/$MFT", "other-pc/C/$MFT"],
      ["triage/C/$MFT", "collection/C/$MFT"],
      ["pc1_MFT pc1_LogFile", "pc2_MFT pc2_LogFile"],
      ["dc-Security.evtx", "ws-Security.evtx"],
      ["one.raw", "two.raw"],
      ["DC01.E01/disk/p1/$MFT", "WS02.raw"],
      ["ws-01-Security.evtx", "ws-02.raw"],
      ["dc_Sysmon.evtx", "ws_Sysmon.evtx"],
      ["WS01_2024.zip/C/$MFT WS01.raw", "WS02_2024.zip/C/$MFT WS02.raw"],
      ["web/evtx/Security.evtx web/A.pf web/$MFT", "mail/evtx/Security.evtx mail/A.pf"],
      ["usb.dd/p1/WS01/C/$MFT usb.dd/p1/WS01/C/A.pf", "usb.dd/p1/WS02/C/$MFT"],
      ["C/$MFT C/Windows/Prefetch/A.pf", "C/VMs/guest.dd/p1/$MFT"],
      ["$MFT#2019", "MFT.csv#2020"],
      ["clone1/$MFT#2019", "clone2/MFT.csv#2019"],
    ]
  ) assertGroups("host", ...hosts);
});

Deno.test("streams are one volume's only when nothing is ambiguous", () => {
  for (
    const volumes of [
      ["mft_win7 usnjrnl.bin LogFile"],
      ["mft/$MFT logfile/$LogFile usn/$J"],
      ["C/$MFT C/$Extend/$J out/MFT.csv out/MFT.json out/$J.csv"],
      ["C/$MFT"],
      ["C/$MFT", "D/$LogFile"],
      ["C/$MFT", "C/Users/ann/cases/$J"],
      ["C/$MFT#2019 out/1_MFT.csv#2019", "D/$MFT#2020 out/2_MFT.csv#2020"],
      ["C/$MFT", "D/$MFT", "out/$J.csv"],
      ["x_MFT x_usn", "y_MFT y_usn", "$LogFile"],
      ["$MFT", "first_LogFile", "second_LogFile"],
      ["pc.dd/p1/$MFT pc.dd/p1/$LogFile", "$J"],
    ]
  ) assertGroups("volume", ...volumes);
});
