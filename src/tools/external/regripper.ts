import { z } from "zod";
import { EvidenceError, read } from "../../evidence/byte_source.ts";
import { hasMagic, Struct } from "../../formats/bytes.ts";
import { FILTER, matching, SourceArgument } from "../filter.ts";
import { defineObservation, type ObservationType, type Observed } from "../observation.ts";
import { ArgumentError, defineTool, type Tool } from "../tool.ts";
import { argv } from "./argv.ts";
import { onDisk } from "./places.ts";
import { covering, output, requireBinary } from "./runner.ts";

/** By the hive that each reads. `bam` is left out, as it misses one of the two keys. */
const PLUGINS = {
  SYSTEM: "appcompatcache compname ips lsa mountdev portproxy services shares shutdown termserv " +
    "timezone usb usbdevices usbstor",
  SOFTWARE: "appinitdlls defender imagefile lastloggedon networklist profilelist run taskcache " +
    "uninstall winver",
  "NTUSER.DAT": "comdlg32 mp2 msoffice muicache recentdocs run runmru sysinternals tsclient " +
    "typedpaths typedurls userassist wordwheelquery",
  "UsrClass.dat": "muicache shellbags",
  SAM: "samparse",
  SECURITY: "auditpol",
  "Amcache.hve": "amcache",
};
const MAX_PASSAGE_LINES = 20;

const passage: ObservationType<{ plugin: string; text: string }> = defineObservation("regripper");

export const registryAnalyze: Tool = defineTool({
  name: "registry_analyze",
  description: "Runs one RegRipper plugin on a hive, and gives its report in passages.",
  proves: "RegRipper read this from the hive, without its transaction logs. Rows are report lines.",
  roles: ["disk"],
  binaries: ["regripper"],
  input: {
    source: SourceArgument,
    plugin: z.enum([...new Set(Object.values(PLUGINS).join(" ").split(" "))])
      .describe(Object.entries(PLUGINS).map(([hive, names]) => `${hive}: ${names}.`).join(" ")),
    contains: FILTER.contains,
  },
  async run({ source, plugin, contains }, context) {
    const file = context.inventory.file(source);
    const header = new Struct(read(await file.open(), 0, 12), "the hive's header");
    if (!hasMagic(header.bytes, "regf")) {
      throw new ArgumentError(`${source} is not a registry hive.`);
    }

    const report = await covering(context, source, `regripper:${plugin}`, async () => {
      requireBinary(context, "regripper");
      const args = argv`-r ${await onDisk(context, file)} -p ${plugin}`;
      const { text, stderr } = await output(context, { binary: "regripper", args, seconds: 600 });
      // RegRipper exits with 0 when a plugin dies.
      const failure = /^Error in .*/m.exec(stderr)?.[0];
      if (failure) {
        throw new EvidenceError(`RegRipper stopped, so check the kind of hive: ${failure}`);
      }
      return text;
    });
    const dirty = header.u32(4) !== header.u32(8);
    return {
      observations: passagesOf(report, source, plugin).filter(matching({ contains })),
      summary: dirty
        ? {
          dirty,
          note: "The newest changes are in transaction logs, which RegRipper does not read.",
        }
        : { dirty },
    };
  },
});

function passagesOf(report: string, source: string, plugin: string): Observed<typeof passage>[] {
  const passages: { row: number; lines: string[] }[] = [];
  let open: string[] | undefined;
  for (const [index, line] of report.split("\n").entries()) {
    if (!line.trim() || open?.length === MAX_PASSAGE_LINES) open = undefined;
    if (!line.trim()) continue;
    if (!open) passages.push({ row: index + 1, lines: open = [] });
    open.push(line.trimEnd());
  }
  return passages.map(({ row, lines }) =>
    passage.make("registry", [{ source, row }], { plugin, text: lines.join("\n") })
  );
}
